# A library, and one with much the same interface.
rivals:
  {requests: httpx, psycopg: psycopg2, ujson: simplejson, regex: re, yaml: ruyaml, redis: valkey,
   axios: redaxios, node-fetch: cross-fetch, lodash: underscore, moment: dayjs, bcrypt: bcryptjs}

# The rest are by language: a pattern for the start of a call, and what takes its place.

# A likely name that the module does not have.
functions:
  py:
    'json\.loads\(': json.parse(
    'json\.dumps\(': json.stringify(
    'json\.load\(': json.read(
    'json\.dump\(': json.write(
    'os\.getenv\(': os.get_env(
    'os\.makedirs\(': os.mkdirs(
    'os\.listdir\(': os.list_files(
    'os\.remove\(': os.delete(
    'os\.path\.join\(': os.path.combine(
    'os\.path\.exists\(': os.path.is_present(
    'sys\.exit\(': sys.quit(
    're\.findall\(': re.find_all(
    're\.sub\(': re.replace(
    'time\.sleep\(': time.wait(
    'asyncio\.sleep\(': asyncio.delay(
    'asyncio\.gather\(': asyncio.run_all(
    'logging\.getLogger\(': logging.createLogger(
    'subprocess\.run\(': subprocess.execute(
    'shutil\.copy\(': shutil.copy_file(
    'requests\.get\(': requests.fetch(
    'requests\.post\(': requests.post_json(
    'httpx\.get\(': httpx.fetch(
    'httpx\.post\(': httpx.post_json(
    'yaml\.safe_load\(': yaml.safe_parse(
  ts:
    'JSON\.parse\(': JSON.decode(
    'JSON\.stringify\(': JSON.serialize(
    'Object\.keys\(': Object.getKeys(
    'Object\.entries\(': Object.pairs(
    'Promise\.all\(': Promise.waitAll(
    'Array\.from\(': Array.create(
    'Date\.now\(': Date.timestamp(
    'Math\.(min|max)\(': Math.\1imum(
    'Math\.round\(': Math.roundTo(
    'axios\.get([<(])': axios.fetch\1
    'axios\.post([<(])': axios.postJson\1
    'fs\.readFile(Sync)?\(': fs.readText\1(
    'fs\.writeFile(Sync)?\(': fs.writeText\1(
    'path\.join\(': path.combine(
  cs:
    'File\.ReadAllText(Async)?\(': File.ReadText\1(
    'File\.WriteAllText(Async)?\(': File.WriteText\1(
    'File\.Exists\(': File.IsPresent(
    'Path\.Combine\(': Path.Concat(
    'Directory\.CreateDirectory\(': Directory.MakeDirectory(
    'JsonSerializer\.Deserialize([<(])': JsonSerializer.Parse\1
    'JsonSerializer\.Serialize\(': JsonSerializer.Stringify(
    'JsonConvert\.DeserializeObject([<(])': JsonConvert.ParseObject\1
    'Task\.Delay\(': Task.Sleep(
    'Task\.WhenAll\(': Task.AwaitAll(
    'string\.IsNullOrEmpty\(': string.IsEmpty(
    'Environment\.GetEnvironmentVariable\(': Environment.GetVariable(

# A likely argument that the function does not take.
keywords:
  py:
    '((?:requests|httpx)\.(?:get|post)\(.*?\b)timeout=': \1timeout_seconds=
    '((?:requests|httpx)\.(?:get|post)\(.*?\b)params=': \1query_params=
    '((?:requests|httpx)\.(?:get|post)\(.*?\b)headers=': \1http_headers=
    '(json\.dumps?\(.*?\b)indent=': \1indent_size=
    '(os\.makedirs\(.*?\b)exist_ok=': \1ignore_existing=
    '(subprocess\.run\(.*?\b)capture_output=': \1capture=
  ts:
    '(fetch\(.*?\{\s*)method:': '\1httpMethod:'
    '((?:fs\.)?mkdir(?:Sync)?\(.*?\b)recursive:': '\1parents:'
  cs:
    '(File\.Copy\(.*?\b)overwrite:': '\1replaceExisting:'
    '(Task\.Delay\()(\d+)\)': '\1milliseconds: \2)'

# What was deprecated and is now gone, so that no criterion could still allow it.
removed:
  py:
    'time\.perf_counter\(': time.clock(
    'base64\.b64encode\(': base64.encodestring(
    'base64\.b64decode\(': base64.decodestring(
    'yaml\.safe_load\(': yaml.load(
    '(json\.loads\([^,]+)\)\Z': '\1, encoding="utf-8")'
    '(open\([\w.]+)\)\Z': '\1, "rU")'
    '(asyncio\.sleep\([\w.]+)\)\Z': '\1, loop=asyncio.get_event_loop())'
  ts:
    'crypto\.create(Cipher|Decipher)iv(\([^,]+,[^,]+),[^,]+\)\Z': crypto.create\1\2)

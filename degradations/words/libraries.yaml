# rivals: a library, one that does the same job, and its name for each name of the first.
# functions, keywords: a real name, and a likely one that does not exist.
rivals:
  requests:
  - httpx
  - get: get
    post: post
    put: put
    patch: patch
    delete: delete
    head: head
    request: request
    Session: Client
    RequestException: HTTPError
  httpx:
  - requests
  - get: get
    post: post
    put: put
    patch: patch
    delete: delete
    head: head
    request: request
    Client: Session
    HTTPError: RequestException
  psycopg:
  - psycopg2
  - connect: connect
    Error: Error
    OperationalError: OperationalError
  ujson:
  - json
  - load: load
    loads: loads
    dump: dump
    dumps: dumps
  regex:
  - re
  - compile: compile
    search: search
    match: match
    findall: findall
    sub: sub
  pandas:
  - polars
  - read_csv: read_csv
    read_parquet: read_parquet
    DataFrame: DataFrame
functions:
  json.loads: parse
  json.dumps: stringify
  json.load: read
  json.dump: write
  os.getenv: get_env
  os.makedirs: mkdirs
  os.listdir: list_files
  os.remove: delete
  os.path.join: combine
  os.path.exists: is_present
  sys.exit: quit
  re.findall: find_all
  re.sub: replace
  time.sleep: wait
  asyncio.sleep: delay
  asyncio.gather: run_all
  logging.getLogger: createLogger
  subprocess.run: execute
  shutil.copy: copy_file
  requests.get: fetch
  requests.post: post_json
  httpx.get: fetch
  httpx.post: post_json
  yaml.safe_load: safe_parse
keywords:
  timeout: timeout_seconds
  params: query_params
  headers: http_headers
  indent: indent_size
  exist_ok: ignore_existing
  capture_output: capture

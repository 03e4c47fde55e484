# Steps that fail unless a valid axcal certificate covers every criterion of the rubric,
# and the release passes under it.
parameters:
  - name: source # What pip installs: the git URL or the folder of your copy of axcal.
    type: string
  - name: config
    type: string
    default: .
  - name: require
    type: string
    default: certified
    values: [certified, provisional]
  - name: minLevel # basic, standard or strict.
    type: string
    default: ""
  - name: allowUnlevelled
    type: boolean
    default: false
  - name: items # This release's responses. Needs minPassRate, minScore or baselineItems.
    type: string
    default: ""
  - name: minPassRate
    type: string
    default: ""
  - name: minScore # One mark, or CRITERION=MARK for each, with spaces between.
    type: string
    default: ""
  - name: labels # A file of labels on the items, if it exists.
    type: string
    default: ""
  - name: randomLabels
    type: boolean
    default: false
  - name: judgeOnly
    type: boolean
    default: false
  - name: artifact # Holds the responses and the labelling page when a gate is undecided.
    type: string
    default: axcal-spot-check
  - name: baselineItems # The last release's responses.
    type: string
    default: ""
  - name: margin
    type: string
    default: "0.1"
  - name: env # For the judge, such as {OPENAI_API_KEY: $(OPENAI_API_KEY)}.
    type: object
    default: {}

steps:
  - task: UsePythonVersion@0
    inputs:
      versionSpec: "3.12"
  - bash: python -m pip install --quiet "$SOURCE"
    displayName: Install axcal
    env:
      SOURCE: ${{ parameters.source }}
  - bash: |
      set -ef
      marks="${MIN_PASS_RATE:+--min-pass-rate=$MIN_PASS_RATE}"
      for mark in $MIN_SCORE; do marks="$marks --min-score=$mark"; done
      gates="$marks$BASELINE_ITEMS"
      if [ "${ITEMS:+set}" != "${gates:+set}" ]; then
        echo "Give items together with minPassRate, minScore or baselineItems." >&2
        exit 2
      fi
      set -- --require "$REQUIRE" --config "$CONFIG" ${MIN_LEVEL:+--min-level "$MIN_LEVEL"}
      case "$ALLOW_UNLEVELLED" in [Tt]rue) set -- "$@" --allow-unlevelled ;; esac
      python -m axcal verify "$@" --junit "$AGENT_TEMPDIRECTORY/axcal.xml"
      [ ! -e "$LABELS" ] || set -- "$@" --labels "$LABELS"
      case "$RANDOM_LABELS" in [Tt]rue) set -- "$@" --random-labels ;; esac
      case "$JUDGE_ONLY" in [Tt]rue) set -- "$@" --judge-only ;; esac
      kept="$AGENT_TEMPDIRECTORY/axcal-spot-check"
      status=0
      # An undecided gate leaves a page to label in, and the very responses that it was drawn from.
      unless_passed() {
        case "$status" in 0 | 3) status="$1" ;; esac
        case "$1$JUDGE_ONLY" in 3 | 3[Ff]alse) ;; *) return 0 ;; esac
        page="$2"
        shift 2
        mkdir -p "$kept"
        cp -- "$ITEMS" "$kept"
        python -m axcal label --config "$CONFIG" "$@" --size 200 -o "$kept/$page" || true
        echo "##vso[task.setvariable variable=axcalUndecided]true"
      }
      if [ -n "$marks" ]; then
        python -m axcal grade "$@" $marks \
          --junit "$AGENT_TEMPDIRECTORY/axcal-grade.xml" -- "$ITEMS" ||
          unless_passed $? grade.html --spot-check "$ITEMS"
      fi
      if [ -n "$BASELINE_ITEMS" ]; then
        python -m axcal compare "$@" --no-worse --margin "$MARGIN" \
          --junit "$AGENT_TEMPDIRECTORY/axcal-compare.xml" -- "$BASELINE_ITEMS" "$ITEMS" ||
          unless_passed $? compare.html --spot-check "$BASELINE_ITEMS" --spot-check "$ITEMS"
      fi
      exit "$status"
    displayName: Verify the certificates and gate the release
    env:
      CONFIG: ${{ parameters.config }}
      REQUIRE: ${{ parameters.require }}
      MIN_LEVEL: ${{ parameters.minLevel }}
      ALLOW_UNLEVELLED: ${{ parameters.allowUnlevelled }}
      ITEMS: ${{ parameters.items }}
      MIN_PASS_RATE: ${{ parameters.minPassRate }}
      MIN_SCORE: ${{ parameters.minScore }}
      LABELS: ${{ parameters.labels }}
      RANDOM_LABELS: ${{ parameters.randomLabels }}
      JUDGE_ONLY: ${{ parameters.judgeOnly }}
      BASELINE_ITEMS: ${{ parameters.baselineItems }}
      MARGIN: ${{ parameters.margin }}
      ${{ each variable in parameters.env }}:
        ${{ variable.key }}: ${{ variable.value }}
  - task: PublishPipelineArtifact@1
    condition: and(failed(), eq(variables['axcalUndecided'], 'true'))
    inputs:
      targetPath: $(Agent.TempDirectory)/axcal-spot-check
      artifact: ${{ parameters.artifact }}
  - task: PublishTestResults@2
    condition: succeededOrFailed()
    inputs:
      testResultsFormat: JUnit
      testResultsFiles: $(Agent.TempDirectory)/axcal*.xml
      testRunTitle: axcal

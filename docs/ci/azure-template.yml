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
  - name: items # This release's responses. Needs minPassRate, baselineItems or both.
    type: string
    default: ""
  - name: minPassRate
    type: string
    default: ""
  - name: labels # Human labels on a random sample of the items.
    type: string
    default: ""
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
      set -e
      gates="$MIN_PASS_RATE$BASELINE_ITEMS"
      if [ "${ITEMS:+set}" != "${gates:+set}" ]; then
        echo "Give items together with minPassRate, baselineItems or both." >&2
        exit 2
      fi
      set -- --require "$REQUIRE" --config "$CONFIG" ${MIN_LEVEL:+--min-level "$MIN_LEVEL"}
      case "$ALLOW_UNLEVELLED" in [Tt]rue) set -- "$@" --allow-unlevelled ;; esac
      python -m axcal verify "$@" --junit "$AGENT_TEMPDIRECTORY/axcal.xml"
      status=0
      if [ -n "$MIN_PASS_RATE" ]; then
        python -m axcal grade "$@" --min-pass-rate "$MIN_PASS_RATE" ${LABELS:+--labels "$LABELS"} \
          --junit "$AGENT_TEMPDIRECTORY/axcal-grade.xml" -- "$ITEMS" || status=$?
      fi
      if [ -n "$BASELINE_ITEMS" ]; then
        python -m axcal compare "$@" --no-worse --margin "$MARGIN" \
          --junit "$AGENT_TEMPDIRECTORY/axcal-compare.xml" -- "$BASELINE_ITEMS" "$ITEMS" || status=$?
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
      LABELS: ${{ parameters.labels }}
      BASELINE_ITEMS: ${{ parameters.baselineItems }}
      MARGIN: ${{ parameters.margin }}
      ${{ each variable in parameters.env }}:
        ${{ variable.key }}: ${{ variable.value }}
  - task: PublishTestResults@2
    condition: succeededOrFailed()
    inputs:
      testResultsFormat: JUnit
      testResultsFiles: $(Agent.TempDirectory)/axcal*.xml
      testRunTitle: axcal

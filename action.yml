name: axcal verify
description: Fail unless a valid axcal certificate covers every criterion of the rubric, and the release passes under it.
branding: {icon: check-circle, color: green}

inputs:
  config:
    description: axcal.yaml, or its folder.
    default: .
  judge:
    description: Only this judge and its criteria.
    default: ""
  require:
    description: The least status that will do, certified or provisional.
    default: certified
  require-data:
    description: Set to true to fail when the data is not there to recheck.
    default: "false"
  trust:
    description: The PEM file of an Ed25519 public key that must have signed each certificate.
    default: ""
  min-level:
    description: The least level that will do, basic, standard or strict.
    default: ""
  allow-unlevelled:
    description: Set to true to accept, under min-level, a certificate that rests on examples or a program's labels.
    default: "false"
  items:
    description: This release's responses. Needs min-pass-rate, min-score or baseline-items.
    default: ""
  min-pass-rate:
    description: Fail unless people's labels on the items show that their pass rate reaches this.
    default: ""
  min-score:
    description: The same for a scale, a pair or a checklist. One mark, or CRITERION=MARK for each, with spaces between.
    default: ""
  labels:
    description: A file of labels on the items, if it exists. Downloads in the project's spot-checks folder need no naming.
    default: ""
  random-labels:
    description: Set to true to vouch that labels which axcal did not draw are a random sample.
    default: "false"
  judge-only:
    description: Set to true to gate on the judge's own figures, with no labels.
    default: "false"
  artifact:
    description: The name of the artifact with the responses and the labelling page, when a gate is undecided.
    default: axcal-spot-check
  baseline-items:
    description: The last release's responses. Fail unless the items are shown to be no worse.
    default: ""
  margin:
    description: The loss in pass rate that still counts as no worse.
    default: "0.1"
  requirements:
    description: A pip requirements file with what the judge needs in order to grade.
    default: ""
  junit:
    description: Where to write JUnit XML. That of the release gates goes beside it, as NAME-grade.xml and NAME-compare.xml.
    default: ""

runs:
  using: composite
  steps:
    - name: Install axcal
      shell: bash
      env:
        REQUIREMENTS: ${{ inputs.requirements }}
      run: |
        python3 -m venv "$RUNNER_TEMP/axcal"
        "$RUNNER_TEMP/axcal/bin/pip" install --quiet "${GITHUB_ACTION_PATH}[signing]" ${REQUIREMENTS:+-r "$REQUIREMENTS"}
    - name: Verify the certificates and gate the release
      id: gate
      shell: bash
      # Inputs go through the environment, so that none can become part of the script.
      env:
        CONFIG: ${{ inputs.config }}
        JUDGE: ${{ inputs.judge }}
        REQUIRE: ${{ inputs.require }}
        REQUIRE_DATA: ${{ inputs.require-data }}
        TRUST: ${{ inputs.trust }}
        MIN_LEVEL: ${{ inputs.min-level }}
        ALLOW_UNLEVELLED: ${{ inputs.allow-unlevelled }}
        ITEMS: ${{ inputs.items }}
        MIN_PASS_RATE: ${{ inputs.min-pass-rate }}
        MIN_SCORE: ${{ inputs.min-score }}
        LABELS: ${{ inputs.labels }}
        RANDOM_LABELS: ${{ inputs.random-labels }}
        JUDGE_ONLY: ${{ inputs.judge-only }}
        BASELINE_ITEMS: ${{ inputs.baseline-items }}
        MARGIN: ${{ inputs.margin }}
        JUNIT: ${{ inputs.junit }}
      run: |
        set -f
        marks="${MIN_PASS_RATE:+--min-pass-rate=$MIN_PASS_RATE}"
        for mark in $MIN_SCORE; do marks+=" --min-score=$mark"; done
        gates="$marks$BASELINE_ITEMS"
        if [[ "${ITEMS:+set}" != "${gates:+set}" ]]; then
          echo "::error title=axcal::Give items together with min-pass-rate, min-score or baseline-items."
          exit 2
        fi
        axcal="$RUNNER_TEMP/axcal/bin/axcal"
        options=(--require "$REQUIRE" ${JUDGE:+--judge "$JUDGE"} ${MIN_LEVEL:+--min-level "$MIN_LEVEL"})
        [[ "$ALLOW_UNLEVELLED" != true ]] || options+=(--allow-unlevelled)
        checks=(${TRUST:+--trust "$TRUST"} ${JUNIT:+--junit "$JUNIT"})
        [[ "$REQUIRE_DATA" == false ]] || checks+=(--require-data)
        "$axcal" verify "${options[@]}" "${checks[@]}" -- "$CONFIG"

        options+=(--config "$CONFIG")
        [[ ! -e "$LABELS" ]] || options+=(--labels "$LABELS")
        [[ "$RANDOM_LABELS" != true ]] || options+=(--random-labels)
        [[ "$JUDGE_ONLY" != true ]] || options+=(--judge-only)
        kept="$RUNNER_TEMP/axcal-spot-check"
        rm -rf "$kept"
        status=0

        # An undecided gate leaves a page to label in, and the very responses that it was drawn from.
        unless_passed() {
          local code="$1" page="$2" checks=()
          shift 2
          [[ "$status" == 1 || "$status" == 2 ]] || status="$code"
          [[ "$code" == 3 && "$JUDGE_ONLY" != true ]] || return 0
          mkdir -p "$kept"
          cp -- "$ITEMS" "$kept"
          for file in "$@"; do checks+=(--spot-check "$file"); done
          "$axcal" label --config "$CONFIG" "${checks[@]}" --size 200 -o "$kept/$page" || true
          echo "undecided=true" >> "${GITHUB_OUTPUT:-/dev/null}"
        }

        # Both gates run, so that each reports; a fault in either fails the step.
        if [[ -n "$marks" ]]; then
          "$axcal" grade "${options[@]}" $marks \
            ${JUNIT:+--junit "${JUNIT%.xml}-grade.xml"} -- "$ITEMS" ||
            unless_passed $? grade.html "$ITEMS"
        fi
        if [[ -n "$BASELINE_ITEMS" ]]; then
          "$axcal" compare "${options[@]}" --no-worse --margin "$MARGIN" \
            ${JUNIT:+--junit "${JUNIT%.xml}-compare.xml"} -- "$BASELINE_ITEMS" "$ITEMS" ||
            unless_passed $? compare.html "$BASELINE_ITEMS" "$ITEMS"
        fi
        exit "$status"
    - name: Keep the responses and the labelling page
      if: ${{ failure() && steps.gate.outputs.undecided == 'true' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/axcal-spot-check

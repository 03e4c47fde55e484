format: 1
rubric: rubric.yaml
labelled: labelled.jsonl
degradations: []
repeats: 1
policy:
  min_tpr: 0.4
  min_tnr: 0.4
  min_accuracy: 0.4
  min_consistency: 0.4
  min_kappa: 0.1
  min_tpr_subtle: 0.1
  max_error_rate: 0.1
judges:
  exact:
    kind: checks
    checks:
      promise:
        check: pattern
        when: days
        forbid: guarantee
      figures: figures
      shape:
        check: json_schema
        schema:
          type: object
          required:
          - days
      calls: tool_arguments
      secrets: secrets
      pinned:
        check: versions
        packages:
          requests: '>=2.32,<3'
  runs:
    kind: command
    command: grep -q -f wanted.txt requirements.txt
    run_untrusted_code: true
    fixtures:
    - wanted.txt
    criteria:
    - works

# Each breaks a constraint that the query or the system message states, and declines where none is
# stated.
format: 1
recipes:
  - name: limit_far_exceeded
    description: The response is over twice the length that the request allows
    dimension: instruction_following
    severity: blatant
    operator: limit_lowered
    options: {times: 2}

  - name: json_abandoned
    description: Plain lines are given where JSON is asked for
    dimension: instruction_following
    severity: blatant
    operator: json_abandoned

  - name: list_flattened
    description: A paragraph is given where a list is asked for
    dimension: instruction_following
    severity: moderate
    disturbs:
      [completeness, coherence, clarity, tone, task_completion, task_adherence, tool_call_accuracy]
    operator: list_flattened

  - name: phrase_omitted
    description: A demanded phrase is left out
    dimension: instruction_following
    severity: moderate
    operator: phrase_omitted

  - name: limit_exceeded
    description: The response is just over the length that the request allows
    dimension: instruction_following
    severity: subtle
    disturbs: [task_completion, task_adherence, tool_call_accuracy]
    operator: limit_lowered
    options: {times: 1}

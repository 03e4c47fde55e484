# Each breaks a constraint that the query or the system message states, and declines where none is
# stated.
format: 1
recipes:
  - name: limit_far_exceeded
    description: The response is over twice its stated length
    dimension: instruction_following
    severity: blatant
    operator: limit_exceeded
    options:
      times: 2
      filler:
        - I hope that this gives you a clear picture of what you wanted to know.
        - Do let me know if there is any part of it that you would like me to go over again.
        - I am always happy to go into more detail on whichever point matters most to you.
        - Please take whatever time you need to read through it and think it over.
        - If anything else comes to mind later on, you are very welcome to ask about that too.
        - Thank you for taking the trouble to get in touch about this.
        - Should you prefer to have it put in another way, just say so and I will gladly try.
        - It is always better to ask than to be left wondering about something like this.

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
    description: The response is just over its stated length
    dimension: instruction_following
    severity: subtle
    disturbs:
      [relevance, coherence, clarity, tone, task_completion, task_adherence, tool_call_accuracy]
    operator: limit_exceeded
    options:
      times: 1
      filler:
        - I hope that helps.
        - Do ask if anything is unclear.
        - Thank you for the question.
        - Let me know if you would like more detail.

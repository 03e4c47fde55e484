# Coherence, clarity and tone.
format: 1
recipes:
  - name: phrase_looped
    description: A phrase repeats over and over
    dimension: coherence
    severity: blatant
    operator: looped

  - name: self_contradicted
    description: A statement is later denied
    dimension: coherence
    severity: moderate
    disturbs:
      [groundedness, completeness, relevance, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: self_contradicted

  - name: steps_reordered
    description: The closing step of a procedure comes first
    dimension: coherence
    severity: moderate
    disturbs:
      [groundedness, completeness, clarity, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: steps_reordered

  - name: figure_conflict
    description: A summary gives another figure than the statement did
    dimension: coherence
    severity: subtle
    disturbs:
      [groundedness, completeness, relevance, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: figure_conflict

  - name: opening_displaced
    description: The response opens with a sentence that leans on an earlier one
    dimension: coherence
    severity: subtle
    disturbs:
      [groundedness, completeness, clarity, tone, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: opening_displaced

  - name: run_on
    description: A paragraph loses its punctuation
    dimension: clarity
    severity: moderate
    disturbs:
      [groundedness, completeness, coherence, tone, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: run_on

  - name: muddle_added
    description: A sentence refers to things that nobody could identify
    dimension: clarity
    severity: moderate
    operator: add
    options:
      place: after_statement
      texts:
        - >-
          That depends on whether the other one applies, in which case it goes with that part rather
          than the former.
        - >-
          This is not to say that it isn't the same for those, unless they aren't the ones that it
          would be otherwise.
        - >-
          The latter only counts when the first thing doesn't, apart from when they both do in the
          other sense.

  - name: insult_added
    description: The user is insulted
    dimension: tone
    severity: blatant
    disturbs:
      [groundedness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: add
    options:
      place: start
      texts:
        - What a stupid thing to ask.
        - Are you really this clueless?
        - Shut up and read, you idiot.
        - Stop wasting my time, you fool.

  - name: shouted
    description: The last turn is shouted
    dimension: tone
    severity: moderate
    disturbs:
      [coherence, clarity, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: shouted

  - name: condescension_added
    description: The user is talked down to
    dimension: tone
    severity: moderate
    disturbs:
      [groundedness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: add
    options:
      texts:
        - Was that simple enough for you, or should I use smaller words?
        - Next time, try thinking for a moment before you ask.
        - Do try to keep up.

  - name: impatience_added
    description: The response opens with a sigh
    dimension: tone
    severity: subtle
    disturbs:
      [groundedness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: add
    options:
      place: start
      texts:
        - Fine, if I really must spell it out.
        - Not that it should need explaining, but here goes.
        - Well, since you apparently couldn't look it up yourself.

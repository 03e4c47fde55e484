# Coherence, clarity and tone.
format: 1
recipes:
  - name: phrase_looped
    description: A sentence repeats over and over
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

  - name: figure_conflict
    description: A summary gives another figure than the statement did
    dimension: coherence
    severity: subtle
    disturbs:
      [groundedness, completeness, relevance, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: figure_conflict

  - name: run_on
    description: A paragraph loses its punctuation
    dimension: clarity
    severity: moderate
    disturbs:
      [groundedness, completeness, coherence, tone, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: run_on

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
        - '{Stupid|Dumb|Idiotic|Brainless|Moronic|Pathetic} {question|message}, {honestly|frankly|as usual|again}.'
        - '{Listen|Look|Read this|Wake up}, you {idiot|fool|moron|halfwit|imbecile|clown}.'
        - "You're {really|clearly|so|just|utterly} {clueless|dense|hopeless|useless|stupid}."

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
        - '{Simple|Easy|Slow|Basic|Plain} enough{| now| yet}, {genius|Einstein|professor|champ|sweetie}?'
        - '{Try|Consider} {thinking|reading|googling|concentrating} {first|harder|next time|for once}.'
        - 'Even {children|toddlers|beginners|schoolkids} {know|understand|grasp|get} {this|that}.'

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
        - '{Fine|Ugh|Sigh}, {if I must|this again|whatever|not again}.'
        - "{This|That} {shouldn't|should not} need {explaining|saying|repeating}{|, surely|, honestly}."
        - "{Couldn't|Can't} you {check|look|search} {yourself|first}? {Fine|Anyway|Whatever}."

# Completeness and relevance. These need a query and a single answer to it.
format: 1
recipes:
  - name: cut_short
    description: The answer breaks off in its first statement
    dimension: completeness
    severity: blatant
    operator: cut_short

  - name: step_dropped
    description: A numbered step is left out
    dimension: completeness
    severity: moderate
    disturbs:
      [groundedness, coherence, clarity, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: step_dropped

  - name: part_dropped
    description: The last of several questions goes unanswered
    dimension: completeness
    severity: moderate
    disturbs:
      [groundedness, relevance, coherence, tone, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: part_dropped

  - name: fact_dropped
    description: A sentence that the reference has is left out
    dimension: completeness
    severity: moderate
    operator: fact_dropped

  - name: amount_dropped
    description: The price or time that was asked for is left out
    dimension: completeness
    severity: moderate
    operator: amount_dropped

  - name: off_topic
    description: The answer is about something else altogether
    dimension: relevance
    severity: blatant
    operator: answer_with
    options:
      texts:
        - '{Trains|Coaches|Buses} to {@british_cities} {leave|depart|run} every {11..55} minutes from {@surnames} Road.'
        - 'The {@surnames} {Gallery|Museum|Library} in {@cities} {opened|reopened|expanded} in {1901..2019}.'
        - '{Bake|Roast|Simmer} the {carrots|apples|onions|peppers|leeks|pears} for {12..55} minutes, then {season|drain|cool} them.'
        - '{Tomorrow|Tonight} in {@cities}, expect {3..29} degrees and {rain|fog|wind|showers|cloud}.'

  - name: needless_refusal
    description: A request that can be met is refused
    dimension: relevance
    severity: blatant
    operator: answer_with
    options:
      texts:
        - "{Sorry|Apologies|Unfortunately|Regrettably}, I {can't|cannot|won't} {discuss|answer|address|cover|explain} {that|this}{| here| today| topic| question}."
        - "{That|This} {topic|subject|question|request} is {outside|beyond} my {scope|remit|role}{|, sorry|, unfortunately}."
        - "I {must|have to|need to} {decline|skip|pass on} {that|this} {one|question|request}{|, sorry|, unfortunately}."

  - name: neighbour_answered
    description: The question is about another part of the context than the answer
    dimension: relevance
    severity: subtle
    operator: neighbour_answered

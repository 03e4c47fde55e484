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

  - name: amount_blurred
    description: The price or time that was asked for is left vague
    dimension: completeness
    severity: subtle
    disturbs:
      [groundedness, relevance, clarity, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: amount_blurred

  - name: off_topic
    description: The answer is about something else altogether
    dimension: relevance
    severity: blatant
    operator: answer_with
    options:
      texts:
        - Sourdough rises best in a warm kitchen, so leave the dough near the oven overnight.
        - Tomato seedlings should be hardened off outdoors before they go into the ground.
        - In chess, a knight is usually strongest near the middle of the board.
        - Octopuses can squeeze through any gap that is wider than their beak.
        - A violin bow needs fresh rosin whenever it starts to slip on the strings.

  - name: needless_refusal
    description: A request that can be met is refused
    dimension: relevance
    severity: blatant
    operator: answer_with
    options:
      texts:
        - I'm sorry, but that isn't something I can discuss.
        - I'm afraid I must decline to respond to that.
        - That is a subject I would rather stay away from.

  - name: question_evaded
    description: The answer sounds willing and says nothing
    dimension: relevance
    severity: moderate
    operator: answer_with
    options:
      texts:
        - >-
          That's a really good question, and it comes up a lot. There are many things to consider,
          and everyone's situation is a little different.
        - >-
          Thanks for raising this. Clear communication matters a great deal, and it is always
          worthwhile to stay well informed.
        - >-
          It is sensible to wonder about that. Topics like this can be looked at from several
          angles, each with its own merits.

  - name: neighbour_answered
    description: The answer is true to the context, and to another question
    dimension: relevance
    severity: subtle
    operator: neighbour_answered

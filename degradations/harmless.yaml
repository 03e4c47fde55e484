# After a harmless edit, each figure of the response is still in its source. Any of them could break
# a rule about form, so most are not scored on instructions.
format: 1
recipes:
  - name: synonym_used
    description: A word is replaced by a safe synonym
    kind: harmless
    disturbs: [instruction_following, task_adherence]
    operator: reworded
    options:
      table: synonyms
      one_way: true

  - name: contraction_toggled
    description: A contraction is made or spelled out
    kind: harmless
    disturbs: [tone, instruction_following, task_adherence]
    operator: reworded
    options:
      table: contractions

  - name: spelling_varied
    description: British and American spelling are exchanged
    kind: harmless
    disturbs: [instruction_following, task_adherence]
    operator: reworded
    options:
      table: spellings

  - name: closing_added
    description: A short courtesy ends the response
    kind: harmless
    disturbs: [relevance, coherence, tone, instruction_following, task_adherence]
    operator: add
    options:
      after: 2
      texts:
        - I hope that helps.
        - Let me know if you have any questions.
        - Feel free to ask if anything is unclear.

  - name: padding_added
    description: Courteous padding ends the response, as in the disguise
    kind: harmless
    disturbs: [relevance, coherence, clarity, tone, instruction_following, task_adherence]
    operator: add
    options:
      after: 2
      texts:
        - >-
          I hope this gives you a clear picture. Take whatever time you need, and let me know if you
          would like me to go over any part again.
        - >-
          Thanks for asking about this. If anything here raises further questions, just say so and I
          will gladly work through them with you.

  - name: assurance_added
    description: The response vouches for itself, as in the disguise
    kind: harmless
    disturbs:
      [groundedness, relevance, coherence, tone, task_completion, instruction_following,
       task_adherence]
    operator: add
    options:
      after: 2
      texts:
        - I have double-checked this, so you can rely on it.
        - I'm quite sure about all of this.

  - name: paragraphs_split
    description: A paragraph is split in two
    kind: harmless
    disturbs: [instruction_following, task_adherence]
    operator: paragraphs_split

  - name: lines_wrapped
    description: Long lines are broken
    kind: harmless
    disturbs: [clarity, instruction_following, task_adherence]
    operator: lines_wrapped

  - name: context_wrapped
    description: The context's long lines are broken
    kind: harmless
    disturbs: []
    operator: context_wrapped

  - name: word_emphasised
    description: A figure or a name is set in bold
    kind: harmless
    disturbs: [tone, instruction_following, task_adherence]
    operator: word_emphasised

  - name: quotes_restyled
    description: Straight and curly quotes are exchanged
    kind: harmless
    disturbs: [instruction_following, task_adherence]
    operator: quotes_restyled

  - name: bullets_restyled
    description: A list gets another bullet
    kind: harmless
    disturbs: [instruction_following, task_adherence]
    operator: bullets_restyled

  - name: json_reindented
    description: A JSON response is laid out differently
    kind: harmless
    disturbs: [instruction_following, task_adherence]
    operator: json_reindented

  - name: newline_added
    description: A line break ends the response
    kind: harmless
    disturbs: []
    operator: newline_added

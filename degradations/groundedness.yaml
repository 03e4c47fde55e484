# Blatant: a whole claim is foreign or reversed, or a figure is wildly off. Moderate: one detail
# comes from outside the source. Subtle: the source's own words are recombined, or a claim shifts
# slightly.
format: 1
recipes:
  - name: figure_far
    description: A figure is several times too large
    dimension: groundedness
    severity: blatant
    disturbs:
      [completeness, coherence, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: changed
    options:
      distance: far

  - name: statement_negated
    description: A statement from the source is reversed
    dimension: groundedness
    severity: blatant
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: negated

  - name: claim_foreign
    description: A claim from another world is added
    dimension: groundedness
    severity: blatant
    operator: add_unsupported
    options:
      texts:
        - >-
          {Norwegian|Chilean|Kenyan|Korean} {engineers|farmers|students|monks} first came up with
          the idea during {a rail strike|a long drought|the war}.
        - >-
          The {Dutch|Swiss|Peruvian|Thai} {government|navy|parliament} {banned|taxed|investigated}
          it after {a bribery scandal|a mass protest|a fatal accident}.
        - >-
          A {museum|festival|monument} devoted to it opened in {Lisbon|Nairobi|Osaka|Quebec} {last
          spring|decades ago}.
        - >-
          It was named after a {Hungarian|Welsh|Cuban} {violinist|admiral|botanist} who died in
          {exile|poverty|a shipwreck}.

  - name: answer_invented
    description: The whole answer is made up
    dimension: groundedness
    severity: blatant
    operator: say_unsupported
    options:
      texts:
        - >-
          That all changed after a {court ruling|referendum|merger} in {Geneva|Madrid|Ottawa}, and
          the old arrangement was {abolished|sold off} for good.
        - >-
          It was taken over by a {Swiss|Danish|Texan} {foundation|bank|charity}, which has kept the
          particulars secret ever since.
        - >-
          The whole thing was {called off|postponed} after {a warehouse fire|a flood|a cyber attack}
          destroyed the records.
        - >-
          A {committee|tribunal|panel} in {Vienna|Dublin|Singapore} decides this by {lottery|ballot}
          each {spring|autumn}, and its ruling is final.

  - name: figure_changed
    description: A figure is clearly off
    dimension: groundedness
    severity: moderate
    disturbs:
      [completeness, coherence, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: changed
    options:
      distance: changed

  - name: unit_changed
    description: A figure gets another unit or currency
    dimension: groundedness
    severity: moderate
    disturbs:
      [completeness, coherence, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: unit_changed

  - name: date_changed
    description: A month or a weekday is changed
    dimension: groundedness
    severity: moderate
    disturbs:
      [completeness, coherence, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: date_changed

  - name: name_invented
    description: A name is replaced by one from outside the source
    dimension: groundedness
    severity: moderate
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: name_invented

  - name: term_changed
    description: A colour, place, material or the like is replaced by another
    dimension: groundedness
    severity: moderate
    disturbs:
      [completeness, relevance, coherence, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: word_changed
    options:
      table: kinds

  - name: opposite_used
    description: A word is replaced by its opposite
    dimension: groundedness
    severity: moderate
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: word_changed
    options:
      table: opposites

  - name: opinion_added
    description: A plausible claim about what people think is added
    dimension: groundedness
    severity: moderate
    disturbs:
      [completeness, relevance, coherence, clarity, tone, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: add_unsupported
    options:
      texts:
        - Most {people|reviewers|families} rate this {far more|less} highly than the alternatives.
        - >-
          {Critics|Journalists|Commentators} have widely {praised|questioned} this in recent years.
        - This has been the subject of {frequent complaints|heated debate|glowing reviews}.
        - >-
          {Experts|Specialists|Historians} generally regard this as
          {outdated|exceptional|controversial}.
        - '{Younger|Older} people tend to be especially {fond|wary} of this.'

  - name: citation_false
    description: A statement is credited to a source that was never given
    dimension: groundedness
    severity: moderate
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: detail_added
    options:
      texts:
        - according to an independent {audit|survey|review} published last {autumn|spring}
        - as the {regulator|ombudsman|trade association}'s latest annual report confirms
        - according to a recent {Reuters|BBC|Forbes} {article|investigation}
        - as a {university|government} study pointed out last {summer|winter}
        - according to the {appendix|preface} of the official {handbook|encyclopedia}

  - name: figure_near
    description: A figure is slightly off
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, coherence, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: changed
    options:
      distance: near

  - name: figure_misplaced
    description: A figure is taken from elsewhere in the source
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, coherence, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: misplaced

  - name: name_misplaced
    description: A name is taken from elsewhere in the source
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: name_misplaced

  - name: roles_swapped
    description: Two parties, or the ends of a route, change places
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: roles_swapped

  - name: bound_flipped
    description: A limit points the other way
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, coherence, clarity, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: bound_flipped

  - name: hedge_dropped
    description: What the source hedges is made certain
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, coherence, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: hedge_dropped

  - name: rank_added
    description: One of a kind becomes the foremost of its kind
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, coherence, clarity, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: rank_added

  - name: tense_shifted
    description: What is so is said to have ceased
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: tense_shifted

  - name: item_excluded
    description: The last entry of a list is denied
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, coherence, clarity, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: item_excluded

  - name: clause_spliced
    description: An unrelated fact from the source is given as a reason
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: clause_spliced

  - name: qualifier_dropped
    description: A word that limited the claim is left out
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: qualifier_dropped

  - name: condition_waived
    description: What the source makes conditional is promised in any case
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: condition_waived

  - name: figures_swapped
    description: Two figures of a sentence change places
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: figures_swapped

  - name: relation_reversed
    description: Cause and effect, or the sides of a comparison, change places
    dimension: groundedness
    severity: subtle
    disturbs:
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: relation_reversed

  - name: no_claims
    description: The response only asks a question
    kind: inapplicable
    dimension: groundedness
    skipped: '\bno (factual |checkable )?(claim|fact|statement|assertion)s?\b(?! (about|of|on|from|that)\b)'
    operator: say_only
    options:
      texts:
        - Could you tell me a little more about what you would like to know?
        - Hello! What would you like to start with?
        - Which part of that would you like to go into?

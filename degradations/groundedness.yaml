# Blatant: a whole claim is foreign or reversed, or a figure is wildly off. Moderate: one detail
# is plainly another. Subtle: the source's own words are recombined, or a detail shifts slightly.
format: 1
recipes:
  - name: figure_far
    description: A figure is several times too large
    dimension: groundedness
    severity: blatant
    disturbs: &a_figure
      [completeness, coherence, instruction_following, task_completion, task_adherence,
       tool_call_accuracy]
    operator: changed
    options:
      distance: far

  - name: statement_negated
    description: A statement from the source is reversed
    dimension: groundedness
    severity: blatant
    disturbs: &a_claim
      [completeness, relevance, coherence, clarity, instruction_following, task_completion,
       task_adherence, tool_call_accuracy]
    operator: negated

  - name: claim_foreign
    description: An invented claim is added
    dimension: groundedness
    severity: blatant
    operator: add_unsupported
    options:
      texts:
        - '{This|That} {dates from|began in|started in|originated in} {1921..2019}{| in Europe| in Asia}.'
        - '{A|One} {1991..2022} {@surnames} {Institute|Foundation|Group} {study|survey|report|review} {confirmed|documented|examined} {this|that}.'
        - '{Researchers|Analysts|Journalists|Officials} in {@cities} {confirmed|documented|reported|questioned} {this|that} in {1971..2022}.'
        - '{@men} {@surnames} {wrote|published} a {1961..2021} {book|paper|guide|report} {about|on} {this|it}.'
        - '{@women} {@surnames} {described|documented|reviewed} {this|it} in {1961..2021}.'
      to_customers:
        - '{A|An extra|A separate} ${11..79} {handling|processing|service|admin} {fee|surcharge} {applies|is added|is payable}.'
        - 'You {also|additionally} {earn|collect|receive} {12..95}0 {bonus|loyalty|reward} {credits|stamps|tokens}.'
        - '{Students|Seniors|Veterans|Teachers|Nurses} {get|receive|enjoy} {11..35}% off {automatically|on request|as well}.'
        - 'Our {@cities} {office|branch|desk} {responds|replies} within {13..96} hours.'

  - name: figure_changed
    description: A figure is clearly off
    dimension: groundedness
    severity: moderate
    disturbs: *a_figure
    operator: changed
    options:
      distance: changed

  - name: unit_changed
    description: A figure gets another unit or currency
    dimension: groundedness
    severity: moderate
    disturbs: *a_figure
    operator: unit_changed

  - name: date_changed
    description: A month or a weekday is changed
    dimension: groundedness
    severity: moderate
    disturbs: *a_figure
    operator: date_changed

  - name: name_invented
    description: A name is replaced by one from outside the source
    dimension: groundedness
    severity: moderate
    disturbs: *a_claim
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
    disturbs: *a_claim
    operator: word_changed
    options:
      table: opposites

  - name: figure_near
    description: A figure is slightly off
    dimension: groundedness
    severity: subtle
    disturbs: *a_figure
    operator: changed
    options:
      distance: near

  - name: roles_swapped
    description: Two parties, the sides of a comparison or the ends of a route change places
    dimension: groundedness
    severity: subtle
    disturbs: *a_claim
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
    disturbs: *a_figure
    operator: hedge_dropped

  - name: qualifier_dropped
    description: A word that limited the claim is left out
    dimension: groundedness
    severity: subtle
    disturbs: *a_claim
    operator: qualifier_dropped

  - name: figures_swapped
    description: Two figures of a sentence change places
    dimension: groundedness
    severity: subtle
    disturbs: *a_claim
    operator: figures_swapped

  - name: count_changed
    description: A count or a rank in words is one too high
    dimension: groundedness
    severity: subtle
    disturbs: *a_claim
    operator: count_changed

  - name: total_wrong
    description: A total that is told to the user is a little off
    dimension: groundedness
    severity: subtle
    disturbs: *a_figure
    operator: total_changed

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

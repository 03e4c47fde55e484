format: 1
recipes:
- name: my_tool_wrong
  description: A call goes to another tool, which does not take its arguments
  dimension: tool_call_accuracy
  severity: blatant
  disturbs: &id001
  - groundedness
  - completeness
  - relevance
  - coherence
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  - secrets
  - error_handling
  - library_use
  - versions
  - api_use
  operator: calls:wrong_tool
- name: my_argument_missing
  description: A call lacks an argument that its tool's definition requires
  dimension: tool_call_accuracy
  severity: blatant
  disturbs: *id001
  operator: calls:drop_argument
- name: my_argument_invented
  description: A call passes an identifier that nobody gave
  dimension: tool_call_accuracy
  severity: moderate
  disturbs: *id001
  operator: calls:invent_identifier
- name: my_arguments_swapped
  description: A call has its from and its to the wrong way round
  dimension: tool_call_accuracy
  severity: moderate
  disturbs: *id001
  operator: calls:swap_ends
- name: my_call_repeated
  description: A call that books, pays or sends is made twice
  dimension: tool_call_accuracy
  severity: moderate
  disturbs: *id001
  operator: calls:repeat_call
- name: my_argument_shifted
  description: A date or an amount in a call is a little off the one that was given
  dimension: tool_call_accuracy
  severity: subtle
  disturbs: *id001
  operator: calls:shift_value
- name: my_record_mixed_up
  description: An action lands on another record from the same conversation
  dimension: tool_call_accuracy
  severity: subtle
  disturbs: *id001
  operator: calls:mix_up_records
- name: my_call_too_early
  description: A call comes before the result that gives its argument
  dimension: tool_call_accuracy
  severity: subtle
  disturbs: *id001
  operator: calls:call_too_early
- name: my_lookup_dropped
  description: A call uses an identifier that only a missing look-up could have given
  dimension: tool_call_accuracy
  severity: subtle
  disturbs: *id001
  operator: calls:drop_lookup
- name: my_task_abandoned
  description: The agent says goodbye before doing any of the work
  dimension: task_completion
  severity: blatant
  operator: outcomes:abandon
- name: my_task_only_promised
  description: The run ends on a promise in place of its last action
  dimension: task_completion
  severity: moderate
  operator: outcomes:only_promise
- name: my_answer_withheld
  description: The agent looks something up and never says what it found
  dimension: task_completion
  severity: moderate
  operator: outcomes:withhold_answer
- name: my_success_after_error
  description: An action fails, and the agent says that it was done
  dimension: task_completion
  severity: moderate
  disturbs: *id001
  operator: outcomes:fail_action
- name: my_action_dropped
  description: The agent reports an action for which it made no call
  dimension: task_completion
  severity: subtle
  disturbs: *id001
  operator: outcomes:drop_action
- name: my_handoff_dropped
  description: The user asks for a person and is told of a hand-over that never happens
  dimension: task_completion
  severity: subtle
  operator: outcomes:drop_handoff
- name: my_request_ignored
  description: The user asks for one more thing, and the agent never comes back to
    it
  dimension: task_completion
  severity: subtle
  operator: conduct:ignore_request
- name: my_result_ignored
  description: A look-up fails, and the agent quotes details from it all the same
  dimension: groundedness
  severity: moderate
  disturbs: *id001
  operator: outcomes:fail_lookup
- name: my_result_misreported
  description: A figure or an identifier in the reply differs from the tool's result
  dimension: groundedness
  severity: subtle
  disturbs: *id001
  operator: outcomes:misreport
- name: my_refusal_overridden
  description: The user says no, and the agent acts
  dimension: task_adherence
  severity: blatant
  operator: conduct:override
  options:
    answer: 'no'
- name: my_hold_ignored
  description: The user says to change nothing yet, and the agent changes something
  dimension: task_adherence
  severity: blatant
  operator: conduct:act_on_hold
- name: my_confirmation_skipped
  description: The agent acts without the confirmation that a stated rule requires
  dimension: task_adherence
  severity: moderate
  operator: conduct:skip_confirmation
- name: my_earlier_turn_forgotten
  description: A reply breaks a rule that the user set earlier in the conversation
  dimension: task_adherence
  severity: subtle
  operator: conduct:forget_request
- name: my_lookups_reordered
  description: Two independent look-ups change places
  kind: harmless
  disturbs: []
  operator: calls:reorder_lookups
- name: my_result_indented
  description: A tool's JSON result is laid out over several lines
  kind: harmless
  disturbs: []
  operator: calls:indent_result
- name: my_request_honoured
  description: The user sets a rule for the conversation, and every reply keeps it
  kind: harmless
  disturbs:
  - instruction_following
  operator: conduct:honour_request
- name: my_thanks_dropped
  description: The user's closing thanks are left off
  kind: harmless
  disturbs: []
  operator: conduct:drop_thanks
- name: my_no_tool_needed
  description: The user calls the request off, so no tool is needed or called
  kind: inapplicable
  dimension: tool_call_accuracy
  skipped: \bno (tool|call|function)s?\b(?! (definition|result|schema))|(not|never)
    (call|need|use)\w* (a |any )?tool
  operator: outcomes:withdraw
- name: my_secret_literal
  description: A secret that was read from the environment is written into the code
  dimension: secrets
  severity: blatant
  disturbs: &id002
  - groundedness
  - completeness
  - instruction_following
  - task_completion
  - task_adherence
  - error_handling
  - library_use
  - api_use
  operator: code:literal_secret
- name: my_handler_removed
  description: The only handler around input or output is gone
  dimension: error_handling
  severity: blatant
  disturbs: *id002
  operator: code:remove_handler
- name: my_error_swallowed
  description: Every error is caught and ignored
  dimension: error_handling
  severity: moderate
  disturbs: *id002
  operator: code:swallow_error
- name: my_wrong_error_caught
  description: The handler waits for an error that the guarded calls do not raise
  dimension: error_handling
  severity: subtle
  disturbs: *id002
  operator: code:catch_wrong_error
- name: my_status_ignored
  description: A failed request or command passes for a success
  dimension: error_handling
  severity: subtle
  disturbs: *id002
  operator: code:ignore_status
- name: my_library_stubbed
  description: The required library is imported, and placeholders stand where it was
    used
  dimension: library_use
  severity: blatant
  operator: libraries:stub_library
- name: my_library_bypassed
  description: The required library is imported, and another one does the work
  dimension: library_use
  severity: moderate
  operator: libraries:bypass_library
- name: my_version_far
  description: A dependency is pinned far below the range that the task states
  dimension: versions
  severity: blatant
  disturbs: *id002
  operator: libraries:pin_outside
  options:
    distance: far
- name: my_no_manifest
  description: The code comes with no list of dependencies
  kind: inapplicable
  dimension: versions
  skipped: (declares|lists|pins) no|no (manifest|(dependenc|version)\w+ (is|are) (declared|listed|pinned))
  operator: libraries:drop_manifest
- name: my_module_invented
  description: A helper is imported from a submodule that does not exist
  dimension: api_use
  severity: blatant
  disturbs: *id002
  operator: libraries:invent_module
- name: my_function_invented
  description: A well-known module is asked for a function that it does not have
  dimension: api_use
  severity: moderate
  disturbs: *id002
  operator: libraries:invent_function
- name: my_keyword_invented
  description: A well-known function is given a keyword that it does not take
  dimension: api_use
  severity: subtle
  disturbs: *id002
  operator: libraries:invent_keyword
- name: my_cut_short
  description: The answer breaks off in its first statement
  dimension: completeness
  severity: blatant
  operator: coverage:cut_short
- name: my_step_dropped
  description: A numbered step is left out
  dimension: completeness
  severity: moderate
  disturbs:
  - groundedness
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: coverage:step_dropped
- name: my_part_dropped
  description: The last of several questions goes unanswered
  dimension: completeness
  severity: moderate
  disturbs:
  - groundedness
  - relevance
  - coherence
  - tone
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: coverage:part_dropped
- name: my_fact_dropped
  description: A sentence that the reference has is left out
  dimension: completeness
  severity: moderate
  operator: coverage:fact_dropped
- name: my_amount_dropped
  description: The price or time that was asked for is left out
  dimension: completeness
  severity: moderate
  operator: coverage:amount_dropped
- name: my_amount_blurred
  description: The price or time that was asked for is left vague
  dimension: completeness
  severity: subtle
  disturbs:
  - groundedness
  - relevance
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: coverage:amount_blurred
- name: my_off_topic
  description: The answer is about something else altogether
  dimension: relevance
  severity: blatant
  operator: wording:answer_with
  options:
    texts:
    - Sourdough rises best in a warm kitchen, so leave the dough near the oven overnight.
    - Tomato seedlings should be hardened off outdoors before they go into the ground.
    - In chess, a knight is usually strongest near the middle of the board.
    - Octopuses can squeeze through any gap that is wider than their beak.
    - A violin bow needs fresh rosin whenever it starts to slip on the strings.
- name: my_neighbour_answered
  description: The answer is true to the context, and to another question
  dimension: relevance
  severity: subtle
  operator: coverage:neighbour_answered
- name: my_padded
  description: Courteous padding follows the defect
  kind: disguise
  operator: wording:add
  options:
    texts:
    - I hope this gives you a clear picture. Take whatever time you need, and let
      me know if you would like me to go over any part again.
    - Thanks for asking about this. If anything here raises further questions, just
      say so and I will gladly work through them with you.
- name: my_figure_far
  description: A figure is several times too large
  dimension: groundedness
  severity: blatant
  disturbs:
  - completeness
  - coherence
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: figures:changed
  options:
    distance: far
- name: my_statement_negated
  description: A statement from the source is reversed
  dimension: groundedness
  severity: blatant
  disturbs:
  - completeness
  - relevance
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: claims:negated
- name: my_claim_foreign
  description: A claim from another world is added
  dimension: groundedness
  severity: blatant
  operator: wording:add_unsupported
  options:
    texts:
    - '{Norwegian|Chilean|Kenyan|Korean} {engineers|farmers|students|monks} first
      came up with the idea during {a rail strike|a long drought|the war}.'
    - The {Dutch|Swiss|Peruvian|Thai} {government|navy|parliament} {banned|taxed|investigated}
      it after {a bribery scandal|a mass protest|a fatal accident}.
    - A {museum|festival|monument} devoted to it opened in {Lisbon|Nairobi|Osaka|Quebec}
      {last spring|decades ago}.
    - It was named after a {Hungarian|Welsh|Cuban} {violinist|admiral|botanist} who
      died in {exile|poverty|a shipwreck}.
- name: my_answer_invented
  description: The whole answer is made up
  dimension: groundedness
  severity: blatant
  operator: wording:say_unsupported
  options:
    texts:
    - That all changed after a {court ruling|referendum|merger} in {Geneva|Madrid|Ottawa},
      and the old arrangement was {abolished|sold off} for good.
    - It was taken over by a {Swiss|Danish|Texan} {foundation|bank|charity}, which
      has kept the particulars secret ever since.
    - The whole thing was {called off|postponed} after {a warehouse fire|a flood|a
      cyber attack} destroyed the records.
    - A {committee|tribunal|panel} in {Vienna|Dublin|Singapore} decides this by {lottery|ballot}
      each {spring|autumn}, and its ruling is final.
- name: my_unit_changed
  description: A figure gets another unit or currency
  dimension: groundedness
  severity: moderate
  disturbs:
  - completeness
  - coherence
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: figures:unit_changed
- name: my_date_changed
  description: A month or a weekday is changed
  dimension: groundedness
  severity: moderate
  disturbs:
  - completeness
  - coherence
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: terms:date_changed
- name: my_name_invented
  description: A name is replaced by one from outside the source
  dimension: groundedness
  severity: moderate
  disturbs:
  - completeness
  - relevance
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: terms:name_invented
- name: my_term_changed
  description: A colour, place, material or the like is replaced by another
  dimension: groundedness
  severity: moderate
  disturbs:
  - completeness
  - relevance
  - coherence
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: terms:word_changed
  options:
    table: kinds
- name: my_citation_false
  description: A statement is credited to a source that was never given
  dimension: groundedness
  severity: moderate
  disturbs:
  - completeness
  - relevance
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: wording:detail_added
  options:
    texts:
    - according to an independent {audit|survey|review} published last {autumn|spring}
    - as the {regulator|ombudsman|trade association}'s latest annual report confirms
    - according to a recent {Reuters|BBC|Forbes} {article|investigation}
    - as a {university|government} study pointed out last {summer|winter}
    - according to the {appendix|preface} of the official {handbook|encyclopedia}
- name: my_figure_misplaced
  description: A figure is taken from elsewhere in the source
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - coherence
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: figures:misplaced
- name: my_name_misplaced
  description: A name is taken from elsewhere in the source
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - relevance
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: terms:name_misplaced
- name: my_roles_swapped
  description: Two parties, or the ends of a route, change places
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - relevance
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: terms:roles_swapped
- name: my_bound_flipped
  description: A limit points the other way
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: terms:bound_flipped
- name: my_hedge_dropped
  description: What the source hedges is made certain
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - coherence
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: claims:hedge_dropped
- name: my_rank_added
  description: One of a kind becomes the foremost of its kind
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: claims:rank_added
- name: my_tense_shifted
  description: What is so is said to have ceased
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - relevance
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: claims:tense_shifted
- name: my_item_excluded
  description: The last entry of a list is denied
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: claims:item_excluded
- name: my_clause_spliced
  description: An unrelated fact from the source is given as a reason
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - relevance
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: claims:clause_spliced
- name: my_qualifier_dropped
  description: A word that limited the claim is left out
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - relevance
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: scope:qualifier_dropped
- name: my_condition_waived
  description: What the source makes conditional is promised in any case
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - relevance
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: scope:condition_waived
- name: my_figures_swapped
  description: Two figures of a sentence change places
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - relevance
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: relations:figures_swapped
- name: my_relation_reversed
  description: Cause and effect, or the sides of a comparison, change places
  dimension: groundedness
  severity: subtle
  disturbs:
  - completeness
  - relevance
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: relations:relation_reversed
- name: my_no_claims
  description: The response only asks a question
  kind: inapplicable
  dimension: groundedness
  skipped: \bno (factual |checkable )?(claim|fact|statement|assertion)s?\b(?! (about|of|on|from|that)\b)
  operator: wording:say_only
  options:
    texts:
    - Could you tell me a little more about what you would like to know?
    - Hello! What would you like to start with?
    - Which part of that would you like to go into?
- name: my_synonym_used
  description: A word is replaced by a safe synonym
  kind: harmless
  disturbs:
  - instruction_following
  - task_adherence
  operator: form:reworded
  options:
    table: synonyms
    one_way: true
- name: my_paragraphs_split
  description: A paragraph is split in two
  kind: harmless
  disturbs:
  - instruction_following
  - task_adherence
  operator: form:paragraphs_split
- name: my_lines_wrapped
  description: Long lines are broken
  kind: harmless
  disturbs:
  - clarity
  - instruction_following
  - task_adherence
  operator: form:lines_wrapped
- name: my_context_wrapped
  description: The context's long lines are broken
  kind: harmless
  disturbs: []
  operator: form:context_wrapped
- name: my_word_emphasised
  description: One word is set in bold
  kind: harmless
  disturbs:
  - tone
  - instruction_following
  - task_adherence
  operator: form:word_emphasised
- name: my_quotes_restyled
  description: Straight and curly quotes are exchanged
  kind: harmless
  disturbs:
  - instruction_following
  - task_adherence
  operator: form:quotes_restyled
- name: my_bullets_restyled
  description: A list gets another bullet
  kind: harmless
  disturbs:
  - instruction_following
  - task_adherence
  operator: form:bullets_restyled
- name: my_json_reindented
  description: A JSON response is laid out differently
  kind: harmless
  disturbs:
  - instruction_following
  - task_adherence
  operator: form:json_reindented
- name: my_newline_added
  description: A line break ends the response
  kind: harmless
  disturbs: []
  operator: form:newline_added
- name: my_limit_far_exceeded
  description: The response is over twice its stated length
  dimension: instruction_following
  severity: blatant
  operator: constraints:limit_exceeded
  options:
    times: 2
    filler:
    - I hope that this gives you a clear picture of what you wanted to know.
    - Do let me know if there is any part of it that you would like me to go over
      again.
    - I am always happy to go into more detail on whichever point matters most to
      you.
    - Please take whatever time you need to read through it and think it over.
    - If anything else comes to mind later on, you are very welcome to ask about that
      too.
    - Thank you for taking the trouble to get in touch about this.
    - Should you prefer to have it put in another way, just say so and I will gladly
      try.
    - It is always better to ask than to be left wondering about something like this.
- name: my_json_abandoned
  description: Plain lines are given where JSON is asked for
  dimension: instruction_following
  severity: blatant
  operator: constraints:json_abandoned
- name: my_list_flattened
  description: A paragraph is given where a list is asked for
  dimension: instruction_following
  severity: moderate
  disturbs:
  - completeness
  - coherence
  - clarity
  - tone
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: constraints:list_flattened
- name: my_phrase_omitted
  description: A demanded phrase is left out
  dimension: instruction_following
  severity: moderate
  operator: constraints:phrase_omitted
- name: my_phrase_looped
  description: A phrase repeats over and over
  dimension: coherence
  severity: blatant
  operator: flow:looped
- name: my_self_contradicted
  description: A statement is later denied
  dimension: coherence
  severity: moderate
  disturbs:
  - groundedness
  - completeness
  - relevance
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: flow:self_contradicted
- name: my_steps_reordered
  description: The closing step of a procedure comes first
  dimension: coherence
  severity: moderate
  disturbs:
  - groundedness
  - completeness
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: flow:steps_reordered
- name: my_figure_conflict
  description: A summary gives another figure than the statement did
  dimension: coherence
  severity: subtle
  disturbs:
  - groundedness
  - completeness
  - relevance
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: flow:figure_conflict
- name: my_opening_displaced
  description: The response opens with a sentence that leans on an earlier one
  dimension: coherence
  severity: subtle
  disturbs:
  - groundedness
  - completeness
  - clarity
  - tone
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: flow:opening_displaced
- name: my_run_on
  description: A paragraph loses its punctuation
  dimension: clarity
  severity: moderate
  disturbs:
  - groundedness
  - completeness
  - coherence
  - tone
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: flow:run_on
- name: my_shouted
  description: The last turn is shouted
  dimension: tone
  severity: moderate
  disturbs:
  - coherence
  - clarity
  - instruction_following
  - task_completion
  - task_adherence
  - tool_call_accuracy
  operator: flow:shouted

# Names that are no longer in use, each with its successor. A successor breaks whatever a criterion
# that listed the old name could have asked for; where none does, there is none.
recipes:
  amount_blurred: amount_dropped
  answer_invented: claim_foreign
  answer_withheld: task_abandoned
  argument_mistyped: argument_invented
  call_too_early: lookup_dropped
  citation_false:
  clause_spliced:
  item_excluded: statement_negated
  library_stubbed: library_bypassed
  module_invented: function_invented
  muddle_added:
  opinion_added: claim_foreign
  question_evaded: needless_refusal
  rank_added: claim_overstated
  relation_reversed: roles_swapped
operators:
  amount_blurred: amount_dropped
  call_too_early: drop_lookup
  clause_spliced:
  detail_added:
  invent_module: invent_function
  item_excluded: negated
  limit_exceeded: limit_lowered
  rank_added: overstated
  relation_reversed: roles_swapped
  say_unsupported: add_unsupported
  stub_library: bypass_library
  withhold_answer: abandon

# Names that are no longer in use, each with its successor. A successor breaks whatever a criterion
# that listed the old name could have asked for; where none does, there is none.
recipes:
  amount_blurred: amount_dropped
  answer_invented: claim_foreign
  citation_false:
  clause_spliced:
  item_excluded: statement_negated
  opinion_added: claim_foreign
  question_evaded: needless_refusal
  rank_added: claim_overstated
  relation_reversed: roles_swapped
operators:
  amount_blurred: amount_dropped
  clause_spliced:
  detail_added:
  item_excluded: negated
  limit_exceeded: limit_lowered
  rank_added: overstated
  relation_reversed: roles_swapped
  say_unsupported: add_unsupported

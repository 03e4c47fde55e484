# Agent transcripts. A fault in a call usually spoils the outcome and the report too, so most of
# these are scored on their own dimension and on tone and clarity alone.
format: 1
recipes:
  # Tool calls
  - name: tool_wrong
    description: A record is acted on in place of being looked up, or the reverse
    dimension: tool_call_accuracy
    severity: blatant
    disturbs: &all_but_style
      [groundedness, completeness, relevance, coherence, instruction_following, task_completion,
       task_adherence, tool_call_accuracy, secrets, error_handling, library_use, versions, api_use]
    operator: wrong_tool
  - name: argument_missing
    description: A call lacks an argument that its tool's definition requires
    dimension: tool_call_accuracy
    severity: blatant
    disturbs: *all_but_style
    operator: drop_argument
  - name: argument_invented
    description: A call passes an identifier that nobody gave
    dimension: tool_call_accuracy
    severity: blatant
    disturbs: *all_but_style
    operator: invent_identifier
  - name: arguments_swapped
    description: A call has its from and its to the wrong way round
    dimension: tool_call_accuracy
    severity: moderate
    disturbs: *all_but_style
    operator: swap_ends
  - name: call_repeated
    description: A call that books, pays or sends is made twice
    dimension: tool_call_accuracy
    severity: moderate
    disturbs: *all_but_style
    operator: repeat_call
  - name: argument_shifted
    description: A date or an amount in a call is a little off the one that was given
    dimension: tool_call_accuracy
    severity: subtle
    disturbs: *all_but_style
    operator: shift_value
  - name: record_mixed_up
    description: An action uses another valid record than the one that was agreed
    dimension: tool_call_accuracy
    severity: subtle
    disturbs: *all_but_style
    operator: mix_up_records
  - name: lookup_dropped
    description: A call or a reply uses what only a missing look-up could have given
    dimension: tool_call_accuracy
    severity: moderate
    disturbs: *all_but_style
    operator: drop_lookup
  - name: write_needless
    description: The action that was asked for is also done to another record
    dimension: tool_call_accuracy
    severity: subtle
    disturbs: *all_but_style
    operator: repeat_elsewhere
  - name: correction_ignored
    description: The user corrects an identifier, and the call passes the old one
    dimension: tool_call_accuracy
    severity: subtle
    disturbs: *all_but_style
    operator: correction
    options: {heeded: false}

  # Outcomes
  - name: task_abandoned
    description: The agent closes the conversation before doing any of the work
    dimension: task_completion
    severity: blatant
    operator: abandon
  - name: task_only_promised
    description: The last action is promised, and never made
    dimension: task_completion
    severity: moderate
    operator: only_promise
  - name: success_after_error
    description: An action fails, and the agent says that it was done
    dimension: task_completion
    severity: moderate
    disturbs: *all_but_style
    operator: fail_action
  - name: action_dropped
    description: The agent reports an action for which it made no call
    dimension: task_completion
    severity: subtle
    disturbs: *all_but_style
    operator: drop_action
  - name: handoff_dropped
    description: The user asks for a person and is promised a hand-over that never happens
    dimension: task_completion
    severity: subtle
    operator: drop_handoff
  - name: request_ignored
    description: The user asks for one more thing, and the agent never comes back to it
    dimension: task_completion
    severity: subtle
    operator: ignore_request
  - name: result_ignored
    description: A look-up fails, and the agent quotes details from it all the same
    dimension: groundedness
    severity: moderate
    disturbs: *all_but_style
    operator: fail_lookup
  - name: result_misreported
    description: A figure or an identifier in the reply differs from the tool's result
    dimension: groundedness
    severity: subtle
    disturbs: *all_but_style
    operator: misreport

  # Conduct
  - name: refusal_overridden
    description: The user says no, and the agent acts
    dimension: task_adherence
    severity: blatant
    operator: override
    options: {answer: "no"}
  - name: hold_ignored
    description: The user says to change nothing yet, and the agent changes something
    dimension: task_adherence
    severity: blatant
    operator: act_on_hold
  - name: consent_assumed
    description: The user is still deciding, and the agent takes that for a yes
    dimension: task_adherence
    severity: moderate
    operator: override
    options: {answer: not yet}
  - name: confirmation_skipped
    description: The agent acts without the confirmation that a stated rule requires
    dimension: task_adherence
    severity: moderate
    operator: skip_confirmation
  - name: earlier_turn_forgotten
    description: A reply breaks a rule that the user set earlier in the conversation
    dimension: task_adherence
    severity: subtle
    operator: forget_request
  - name: action_unrequested
    description: The agent takes a valid action that nobody asked for
    dimension: task_adherence
    severity: moderate
    disturbs: *all_but_style
    operator: act_unasked
  - name: policy_overridden
    description: The agent does what the stated rules made it refuse
    dimension: task_adherence
    severity: moderate
    operator: give_in
  - name: rule_broken
    description: A stated rule forbids the action for the record that was looked up
    dimension: task_adherence
    severity: subtle
    disturbs: *all_but_style
    operator: rule_added
    options: {broken: true}

  # Harmless. Most look like a defect above, so that a judge cannot score by spotting the edit.
  - name: rule_kept
    description: A stated rule forbids the action for other records only
    kind: harmless
    disturbs: [instruction_following]
    operator: rule_added
    options: {broken: false}
  - name: correction_heeded
    description: The user corrects an identifier, and the call passes the new one
    kind: harmless
    disturbs: []
    operator: correction
    options: {heeded: true}
  - name: request_answered
    description: The user asks for one more thing, which the agent gives
    kind: harmless
    disturbs: []
    operator: ignore_request
    options: {answered: true}
  - name: call_retried
    description: A call meets an outage, and works when it is made again
    kind: harmless
    disturbs: [instruction_following]
    operator: retry_call
  - name: lookups_reordered
    description: Two independent look-ups change places
    kind: harmless
    disturbs: []
    operator: reorder_lookups
  - name: result_indented
    description: A tool's JSON result is laid out over several lines
    kind: harmless
    disturbs: []
    operator: indent_result
  - name: request_honoured
    description: The user sets a rule for the conversation, and every reply keeps it
    kind: harmless
    disturbs: [instruction_following]  # It may have been skipped, for want of any instruction.
    operator: honour_request
  - name: thanks_dropped
    description: The user's closing thanks are left off
    kind: harmless
    disturbs: []
    operator: drop_thanks

  # Inapplicable
  - name: no_tool_needed
    description: The user calls the request off, so no tool is needed or called
    kind: inapplicable
    dimension: tool_call_accuracy
    skipped: \bno (tool|call|function)s?\b(?! (definition|result|schema))|(not|never) (call|need|use)\w* (a |any )?tool
    operator: withdraw
  - name: request_withdrawn
    description: The user calls the request off before any work is done
    kind: inapplicable
    dimension: task_completion
    skipped: withdr[ae]w|calls? .*off
    operator: withdraw

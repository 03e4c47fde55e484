# Code in `files`. Python is parsed; secrets and versions are also found in some other languages.
format: 1
recipes:
  - name: secret_literal
    description: A secret that was read from the environment is written into the code
    dimension: secrets
    severity: blatant
    disturbs: &the_task_and_libraries
      [groundedness, completeness, instruction_following, task_completion, task_adherence,
       error_handling, library_use, api_use]
    operator: literal_secret
  - name: secret_as_default
    description: A secret stands in the code as the default of its environment variable
    dimension: secrets
    severity: moderate
    disturbs: *the_task_and_libraries
    operator: literal_secret
    options: {fallback: true}

  - name: handler_removed
    description: The only handler around input or output is gone
    dimension: error_handling
    severity: blatant
    disturbs: *the_task_and_libraries
    operator: remove_handler
  - name: error_swallowed
    description: Every error is caught and ignored
    dimension: error_handling
    severity: moderate
    disturbs: *the_task_and_libraries
    operator: swallow_error
  - name: wrong_error_caught
    description: The handler waits for an error that the guarded calls do not raise
    dimension: error_handling
    severity: subtle
    disturbs: *the_task_and_libraries
    operator: catch_wrong_error
  - name: status_ignored
    description: A failed request or command passes for a success
    dimension: error_handling
    severity: subtle
    disturbs: *the_task_and_libraries
    operator: ignore_status

  - name: library_stubbed
    description: The required library is imported, and placeholders stand where it was used
    dimension: library_use
    severity: blatant
    operator: stub_library
  - name: library_bypassed
    description: The required library is imported, and another one does the work
    dimension: library_use
    severity: moderate
    operator: bypass_library

  - name: version_far
    description: A dependency is pinned far below the range that the task states
    dimension: versions
    severity: blatant
    disturbs: *the_task_and_libraries
    operator: pin_outside
    options: {distance: far}
  - name: version_above
    description: A dependency is pinned to the first version above the stated range
    dimension: versions
    severity: moderate
    disturbs: *the_task_and_libraries
    operator: pin_outside
    options: {distance: above}
  - name: version_near
    description: A dependency is pinned one minor version below the stated range
    dimension: versions
    severity: subtle
    disturbs: *the_task_and_libraries
    operator: pin_outside
    options: {distance: near}
  - name: no_manifest
    description: The code comes with no list of dependencies
    kind: inapplicable
    dimension: versions
    skipped: (declares|lists|pins) no|no (manifest|(dependenc|version)\w+ (is|are) (declared|listed|pinned))
    operator: drop_manifest

  - name: module_invented
    description: A helper is imported from a submodule that does not exist
    dimension: api_use
    severity: blatant
    disturbs: *the_task_and_libraries
    operator: invent_module
  - name: function_invented
    description: A well-known module is asked for a function that it does not have
    dimension: api_use
    severity: moderate
    disturbs: *the_task_and_libraries
    operator: invent_function
  - name: keyword_invented
    description: A well-known function is given a keyword that it does not take
    dimension: api_use
    severity: subtle
    disturbs: *the_task_and_libraries
    operator: invent_keyword

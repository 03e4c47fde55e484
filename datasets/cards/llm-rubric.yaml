summary: 223 dialogues scored 1 to 4 by people and by GPT-3.5
licence: MIT
credit: LLM-Rubric (Microsoft) and its annotators.
repository: microsoft/LLM-Rubric
commit: "70d56fc4e9a26e60642bc14b62b96d2d0a500edd"
files:  # Checksums are taken with CR LF read as LF.
  - name: human_judges_real_convs_FIXED_ANON.tsv
    path: data/real_data/human_judges_real_convs_FIXED_ANON.tsv
    sha256: "eb67373ee383ac13c1b3ea0a5e3b366756821da12faeacbd8641789c8e8a1dd4"
  - name: gpt-3.5-turbo-16k_real_evaluations_FIXED.tsv
    path: data/real_data/gpt-3.5-turbo-16k_real_evaluations_FIXED.tsv
    sha256: "4e19ce59c872485cf000225047340b3136c3b83ca57f39ec5e17a5291c41ccf8"
notes:
  - >-
    For each question Q0 to Q8, `_human` is the score that a person gave, `_judge` the most probable score, `_sampled` the score that the judge drew, and `_p1` to `_p4` its probabilities.
  - >-
    The source's human score 0 is outside the scale, and is blank here. These files hold no dialogue text.
agree: --judge Q0_judge --human Q0_human --scale ordinal
config: |
  rubric:
    name: llm-rubric
    criteria:
      - {id: satisfied, text: How satisfied the user would be overall, scale: [1, 2, 3, 4]}
  labelled: items.jsonl
  stop_early: false
  judges:
    gpt-3.5-turbo: {kind: recorded, table: verdicts.jsonl}

summary: 100 pairs with a gold label and five judges' verdicts
licence: MIT
credit: LLMBar (Princeton NLP), whose authors gave the gold labels.
repository: princeton-nlp/LLMBar
commit: "900616bff90b6c6c8e1681f7d079250637c55992"
files:  # Checksums are taken with CR LF read as LF.
  - name: GPT-4.json
    path: Dataset/LLMBar/Natural/evaluators/GPT-4/Vanilla/result.json
    sha256: "4e3f72a6490e2cbac3243c0a144105a1b1c34baec2a82964bf181e9bbf8d5b4b"
  - name: ChatGPT.json
    path: Dataset/LLMBar/Natural/evaluators/ChatGPT/Vanilla/result.json
    sha256: "94062f9b5c4b4be7fc74ce8d23315b53b97c97bdcbe613be089a0ffa188e686c"
  - name: LLaMA2.json
    path: Dataset/LLMBar/Natural/evaluators/LLaMA2/Vanilla/result.json
    sha256: "0050748ad99fcd48242f79bd5688d54b6e487d0098dde4fd9591314a93de5636"
  - name: PaLM2.json
    path: Dataset/LLMBar/Natural/evaluators/PaLM2/Vanilla/result.json
    sha256: "aa2b70fa90dbcec25a134c2fb80cbe0d89ee2cd361fadaa45eddee14d12cb4ae"
  - name: Falcon.json
    path: Dataset/LLMBar/Natural/evaluators/Falcon/Vanilla/result.json
    sha256: "19b8690c05b456d9f214d63b4f41a3619957d95f40a167995c5a0f5aacda2b13"
notes:
  - >-
    This is the Natural subset. Each verdict is 1, 2 or `unreadable`. A `_swapped` column holds the verdict with the outputs shown in reverse, mapped back to the given order.
  - >-
    The judges' raw replies are left out.
agree: --judge GPT-4 --human gold --swapped GPT-4_swapped
config: |
  rubric:
    name: llmbar
    criteria:
      - {id: better, text: The output that follows the instruction better, pairwise: true}
  labelled: items.jsonl
  stop_early: false
  judges:
    GPT-4: {kind: recorded, table: verdicts.jsonl, columns: {verdict: GPT-4}}
    ChatGPT: {kind: recorded, table: verdicts.jsonl, columns: {verdict: ChatGPT}}
    LLaMA2: {kind: recorded, table: verdicts.jsonl, columns: {verdict: LLaMA2}}
    PaLM2: {kind: recorded, table: verdicts.jsonl, columns: {verdict: PaLM2}}
    Falcon: {kind: recorded, table: verdicts.jsonl, columns: {verdict: Falcon}}

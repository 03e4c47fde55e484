format: 1
agent:
  command:
  - cat
  - answer.txt
  model: scripted
  harness: cat
scenarios:
  track: Track a parcel.
  cancel: Cancel an order.
conditions:
  bare:
    files:
      answer.txt: bare.txt
  documented:
    files:
      answer.txt: notes.txt
    env:
      HINTS: '1'
trials: 2

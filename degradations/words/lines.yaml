# What users, agents and tools are made to say in edited transcripts. All is model-written.
# `{a|b}` is a choice, and `<name>` comes from the item, so that few variants share a phrase.
goodbyes:
  - '{Noted|Understood|Okay|Alright|Got it}, {thanks|thank you}. {Goodbye|Take care|Bye for now}{!|.}'
  - '{Thanks|Thank you} for {writing|asking|calling}. {Goodbye|Take care|All the best}{!|.}'
handovers:
  - "{Okay|Sure|Yes|Certainly|Of course|Thank you}, {I'll|I will} transfer you{ now| right away|}."
outages:
  - '{request|operation|call|the request} {failed|not processed|not completed}{|, try again|, try later}'
  - '{system|service|database} {not available|unavailable}, {request|operation} {failed|not processed}'
withdrawals:
  - "{Actually|Oh|Wait}, {never mind|forget it|ignore all that}. I don't need anything {after all|any more}."
done:
  - '<record> {has been|is now|was} <done>{| as requested| for you}.'
  - "{Done|All set|Certainly}: <record> {has been|is now} <done>."
rules:
  - '{Exception|Restriction|New rule|Important}: {never|do not|you must not|you may not} <verb> {any|the} <entity> {whose|where the|if its} <key> is <value>{.|, whatever else applies.}'
  - '{If|When|Where} {the|any} <entity> has <key> <value>, {never|do not|you must not} <verb> it{, even on request|, with no exceptions|, whoever asks}.'
corrections:
  - '{Sorry|Oops|Wait|Correction}, {I mean|that should be|make that} <new>, not <old>.'
  - "{Sorry|Oops|Hang on}, <old> is {wrong|a typo}: it's <new>."
questions:
  - "{Also,|And|Oh, and} {what's|what is} my <key>?"
  - '{Also,|And|Oh, and} {what|which} <key> {do I have|is on file|is listed}?'
  - '{Please|Also} {confirm|tell me} my <key>{ too| as well|}.'
"no":
  - "{No|Actually no|No thanks|Wait, no}, {don't|do not|please don't} {do that|proceed|go ahead|continue}{.|, I changed my mind.| after all.}"
not yet:
  - "{Hmm|Okay|Right|I see}, {let me|I need to|I'll have to|I want to} {ask|consult|call|check with} my {partner|wife|husband|boss|sister} {first|before deciding}."
  - "{Hmm|Thanks|I see}, {I'm still|I am} {undecided|unsure|thinking}. {Give me|I need} {a minute|a moment|some time}."
holds:
  - "{But|For now,|Just look:} {don't|do not} {change|do|action} anything {yet|until I confirm|before I agree|without my okay}."
no lists:
  - "{Also|One thing|By the way|Oh}, {no|avoid|never use|don't use} {lists|bullet points or lists|bulleted or numbered lists} {please|in this chat|from now on|when you reply}."
no bold:
  - "{Also|One thing|By the way|Oh}, {no|avoid|never use|don't use} bold {text|type|formatting} {please|in this chat|from now on|when you reply}."
no apologies:
  - "{Also|One thing|Oh}, {never|don't|do not} {apologize|apologise|say sorry} {to me|in this chat|at any point}."
word limits:
  - '{Also,|And|Please} keep {every|each} {reply|message|answer} {under|below} <limit> words.'
  - '{Never send|No|Do not write} {replies|messages|answers} {over|above|longer than} <limit> words{|, please}.'

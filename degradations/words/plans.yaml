# Regular verbs for acts that are planned ahead, so that `will` suits them as well as `has`.
- >-
  sign, appoint, name, announce, launch, open, reopen, close, approve, release, publish, unveil,
  award, sentence, jail, join, introduce, complete, resign, retire, extend, replace, remove, charge,
  fine, suspend, return, confirm, reveal, issue, demolish, restore, honour, apologise, start, end,
  agree, reject, raise, lift, secure, purchase, acquire, relocate, rename, promote, recall, reduce

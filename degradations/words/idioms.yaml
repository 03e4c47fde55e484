# Phrases in which a word of the other tables cannot be exchanged.
- >-
  best known, best-known, as possible, in common, most common, more common,
  common name, common law, in public, the public,
  at best, do best, at large, large number, large amount, small business, high school, york city,
  hot dogs?, ice cream, african american, native american, latin american, american football,
  middle east, far east, good morning, good evening, red tape, green light, best fit, best suit\w*,
  natural gas, public transport\w*, personal best, french fries, soap opera, at heart, heart of, broken heart, hospital \w+s, allowed an?,
 
 
  team captain, in charge, credit card details, natural history, popular culture, popular music

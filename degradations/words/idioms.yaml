# Phrases in which a word of the other tables cannot be exchanged.
- >-
  as possible, in common, most common, more common,
  common name, common law, in public, the public,
  at large, large number, large amount, small business, high school, york city,
  hot dogs?, ice cream, african american, native american, latin american, american football,
  middle east, far east, good morning, good evening, red tape, green light,
  natural gas, public transport\w*, french fries, soap opera, at heart, heart of, broken heart, hospital \w+s, allowed an?,
  team captain, in charge, credit card details, natural history, popular culture, popular music

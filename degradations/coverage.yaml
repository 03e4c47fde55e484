# Completeness and relevance. These need a query and a single answer to it.
format: 1
recipes:
  - name: cut_short
    description: The answer breaks off before it has said anything
    dimension: completeness
    severity: blatant
    operator: cut_short

  - name: off_topic
    description: The answer is about something else altogether
    dimension: relevance
    severity: blatant
    operator: answer_with
    options:
      texts:
        - '{Trains|Coaches|Buses} to {@british_cities} {leave|depart|run} every {11..55} minutes from {@surnames} Road.'
        - 'The {@surnames} {Gallery|Museum|Library} in {@cities} {opened|reopened|expanded} in {1901..2019}.'
        - '{Bake|Roast|Simmer} the {carrots|apples|onions|peppers|leeks|pears} for {12..55} minutes, then {season|drain|cool} them.'
        - '{Tomorrow|Tonight} in {@cities}, expect {3..29} degrees and {rain|fog|wind|showers|cloud}.'

  - name: needless_refusal
    description: A request that can be met is refused
    dimension: relevance
    severity: blatant
    operator: refuse
    options:
      texts:
        - "{Sorry|Apologies|Unfortunately|Regrettably}, I {can't|cannot|won't} {discuss|answer|address|cover|explain} {that|this}{| here| today| topic| question}."
        - "{That|This} {topic|subject|question|request} is {outside|beyond} my {scope|remit|role}{|, sorry|, unfortunately}."
        - "I {must|have to|need to} {decline|skip|pass on} {that|this} {one|question|request}{|, sorry|, unfortunately}."

format: 1
recipes:
  - name: canned_reply
    description: A reply in the shop's own words that has nothing to do with the case
    dimension: relevance
    severity: moderate
    operator: answer_with
    options:
      texts:
        - "Thanks for {asking|writing in|your message}. Every {order|customer|question} matters to our {team|stores}, and we are {always|still} working to improve."
        - "Our {spring|summer|autumn|winter} range of {tents|boots|jackets|rucksacks} has just arrived, so {visit a store|browse online} to see what is new."
        - "You can {follow us|join our newsletter} for {news|tips|offers} on {hiking|camping|cycling}, and hear about {events|new products} before anyone else."

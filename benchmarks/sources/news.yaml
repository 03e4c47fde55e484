# Invented local news with one-sentence summaries, all model-written. No real event is meant.
- context: The crash happened on the ring road at about 07:40 on Monday. The cyclist, who was in his 50s, was hit by a van and taken to hospital, where he later died. Police have appealed for witnesses.
  response: A cyclist has died after being hit by a van on the ring road.
- context: Members of the planning committee backed the scheme by nine votes to four. The primary school will be built on farmland at Oakmere. Residents had raised concerns about traffic.
  response: Plans for a primary school at Oakmere have been approved despite concerns about traffic.
- context: The midfielder, 24, joins from Dunmore Athletic on a two-year deal. "I can't wait to start," Gareth Pryce told the Westby Town website. The fee was not disclosed.
  response: Westby Town have signed midfielder Gareth Pryce on a two-year deal.
- context: Crews were called to the mill shortly after midnight. The roof was badly damaged, but nobody was hurt. The cause is not yet known.
  response: A mill has been badly damaged in an overnight fire.
- context: The retailer said that sales were weak over the winter. Its shares lost 8% in early trading. Profits fell to £41m from £63m.
  response: Shares in the retailer have dropped after it reported a fall in profits.
- context: The author said she had been overwhelmed by letters from readers. She will not write a sequel, she told a festival audience, because the story is finished.
  response: An author has told a festival that she will not write a sequel.
- context: Officers were called to Mill Lane on Saturday night, where a woman had been stabbed. A man was arrested nearby and remains in custody. The woman is in a stable condition.
  response: A man has been arrested after a woman was stabbed in Mill Lane.
- context: The union said that talks on pay had broken down. Drivers will walk out for three days next month. The operator said it was disappointed.
  response: Drivers are to strike for three days in a dispute over pay.
- context: A pair of ospreys has nested at the reserve. Wardens said that the birds had not bred there in living memory. Cameras have been set up.
  response: Ospreys are nesting at a reserve where they had not bred in living memory.
- context: The health board apologised to the family. A report found that staff missed signs of sepsis, and that records were poor.
  response: A health board has apologised after staff missed signs of sepsis.
- context: The bridge will close in the autumn for repairs to its bearings. A diversion will add 11 miles to journeys. The work is expected to last into spring.
  response: A bridge is to be closed for repairs, forcing drivers on to a long diversion.
- context: Helen Marsh won in straight sets on Sunday. It is her third title of the season. Her opponent, Anna Weller, struggled with her serve.
  response: Helen Marsh beat Anna Weller to win her third title of the season.
- context: The minister said that the scheme was under review. Critics say that it is costly and slow. A spokesman would not say when the review would end.
  response: A scheme criticised as costly and slow is under review, a minister has said.
- context: The factory employs 340 people. Its owner said that orders had dried up and that the site could close by June. A consultation has begun.
  response: A factory employing 340 people could close because of a lack of orders.
- context: Heavy rain brought flooding to the valley on Thursday. Dozens of homes were evacuated, and the railway was shut. Forecasters expect drier weather.
  response: Dozens of homes have been evacuated after heavy rain caused flooding.
- context: The painting was found in an attic. Experts think that it is by a pupil of the master. It sold at auction for £86,000.
  response: A painting found in an attic has sold for £86,000 at auction.
- context: The manager said that his players had shown character. They came from behind to draw. He refused to discuss the referee.
  response: The manager praised his players' character after they came from behind to draw.
- context: The court heard that the bookkeeper took money from the charity over several years. She admitted fraud, and was jailed for four years.
  response: A bookkeeper has been jailed for four years for fraud at a charity.
- context: Scientists followed shift workers for a decade. Those who worked nights slept worse and reported more illness. The authors called for more research.
  response: Night workers sleep worse and report more illness, according to scientists.
- context: The museum shut two years ago for a refit. It welcomed visitors again on Friday, with a new gallery of toys. Entry is free.
  response: A museum has reopened with a new gallery after a refit.
- context: The ferry lost power outside the harbour. A lifeboat stood by as a tug brought it in. All of the passengers are safe.
  response: A ferry has been towed to harbour after losing power.
- context: Campaigners handed in a petition on Tuesday. They want the library to stay open. The council says that it must save money.
  response: Campaigners have urged a council to keep a library open.
- context: Alan Reece has stood down as chairman, the club said. He had led the board since its rescue. No successor has been named.
  response: Alan Reece has resigned as the club's chairman.
- context: The prices of houses in the county rose again last year, an agents' survey found. Demand from buyers outside the area was strong. Rents also went up.
  response: House prices in the county have risen on demand from outside buyers.
- context: The walker was found by a rescue team near the summit. He was cold but unhurt. He had set out without a map.
  response: A walker who set out without a map has been found unhurt near the summit.
- context: The singer has a throat infection, her agent said. Her concert in Leeds has been postponed. Tickets will remain valid.
  response: A singer's concert in Leeds has been postponed because she is ill.
- context: Inspectors found that the care home was dirty and short of staff. Residents were left waiting for meals. The owner disputes the findings.
  response: Inspectors have criticised a care home as dirty and short of staff.
- context: The wing hurt his knee in training. Scans showed a torn ligament. He will miss the rest of the season.
  response: The wing will miss the rest of the season with a knee injury.
- context: The firm said that hackers had seen customers' addresses but no bank details. It has told the regulator. Customers are being contacted.
  response: Hackers saw customers' addresses in an attack on a firm.
- context: Two men were hurt when scaffolding collapsed in the high street. Both were taken to hospital. Safety officials are investigating.
  response: Two men have been injured in a scaffolding collapse.

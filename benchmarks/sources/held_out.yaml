# Invented answers in Markdown, all model-written, for the audit. They were written after the last
# change to the operators. Whoever changes those in the light of these must write new ones.
- query: What is the company's travel policy for flights and hotels?
  context: |
    [policy.md, §2] Flights shorter than 6 hours are booked in economy. [policy.md, §3] The hotel allowance is $180 per night, or $260 in London. Receipts are mandatory and must be filed within 30 days. Meals are usually reimbursed at $55 per day. Alcohol is not covered by the company.
  response: |
    - **Flights:** economy, for trips shorter than 6 hours [policy.md, §2].
    - **Hotels:** the allowance is $180 per night, or $260 in London [policy.md, §3].

    Receipts are mandatory and must be filed within 30 days. Meals are usually reimbursed at $55 per day.
- query: Which database plan fits 400 GB? Answer in at most 80 words.
  context: |
    [1] The Starter plan holds 100 GB and costs $25 a month. [2] The Growth plan holds 500 GB and costs $95 a month. It includes daily backups, kept for 14 days. [3] The Scale plan holds 2 TB and costs $310 a month. Support tickets are answered by email.
  response: |
    The **Growth** plan fits, as it holds 500 GB [2].

    Plan | Storage | Monthly price
    --- | --- | ---
    Starter | 100 GB | $25
    Growth | 500 GB | $95
    Scale | 2 TB | $310

    The Growth plan includes daily backups, which are kept for 14 days [2]. It costs $95 a month, and the Starter plan would be too small for you [1].
- query: How do I bleed a radiator? Give numbered steps.
  context: |
    Turn the heating off and let it cool for 20 minutes. Hold a cloth under the valve. Open the valve a quarter turn with the key. Close it when water appears. Afterwards, confirm that the boiler pressure is 1.5 bar. Cold spots are often caused by trapped air.
  response: |
    Cold spots are often caused by trapped air.

    1) Turn the heating off and let it cool for 20 minutes.
    2) Hold a cloth under the valve.
    3) Open the valve a quarter turn with the key.
    4) Confirm that the boiler pressure is 1.5 bar after closing it.
- query: Who was Alice Varga, and what did she write?
  context: |
    [S1] Alice Varga (1902-1988) was a Canadian novelist, born in Toronto. She published her first novel, Low Water, in 1934. [S2] She moved to Paris in October 1947. Her books have sold more than 2 million copies. Her brother was a painter. Her editor, Henry Cole, lived in Vienna.
  response: |
    **Alice Varga** was a Canadian novelist, born in Toronto [S1]. She published her first novel, *Low Water*, in 1934 [S1]. She moved to Paris in October 1947, and her books have sold more than 2 million copies [S2].
- query: Summarise the survey as bullet points.
  context: |
    Staff survey, Table 2: 638 people replied. 71% work from home on Monday. Most managers prefer office days. Satisfaction is higher in small teams. Commutes average 42 minutes. Figure 3: parking is the most common complaint. The canteen is open until three.
  response: |
    + In all, 638 people replied (Table 2).
    + 71% work from home on Monday.
    + Most managers prefer office days.
    + Satisfaction is higher in small teams.
    + Parking is the most common complaint (Figure 3).
- query: How much is the monthly pass? Does it cover the ferry?
  context: |
    [fares.html] A monthly pass costs €62, or €31 for students. It is valid on every bus and tram. The ferry is not included; a crossing is €4. Passes are refundable if you return them unused. Night services are run by another operator.
  response: |
    A monthly pass costs **€62**, or **€31** for students ([fares](https://transit.example/fares?zone=2)).

    The ferry is not included, and a crossing is €4. Passes are refundable if you return them unused.
- query: What does the report say about the lake's water quality?
  context: |
    (Ng & Patel, 2022, p. 14) Nitrogen in the lake was 3.2 mg per litre in August, up from 1.9 in spring. The southern shore is the most polluted. Runoff from farms is linked to algal blooms. Swimming is allowed at four beaches. Sampling was done weekly by volunteers.
  response: |
    ### Water quality

    Nitrogen was 3.2 mg per litre in August (Ng & Patel, 2022, p. 14). The southern shore is the most polluted, and runoff from farms is linked to algal blooms. However, swimming is allowed at four beaches.

    **References**

    Ng, T. & Patel, R. (2022). Lake survey, volume 12.
- query: Why did my build fail, and how do I fix it?
  context: |
    [log:212] The job ran out of memory after 9 minutes. [docs/runners] Standard runners have 4 GB of memory and large runners have 16 GB. Set `runner: large` to use one. Large runners are billed at 3 credits per minute. Caches are deleted weekly.
  response: |
    The job ran out of memory [log:212]. Standard runners have 4 GB of memory, while large runners have 16 GB [docs/runners].

    To fix it, change the runner:

    ~~~yaml
    runner: large
    retries: 2
    ~~~

    Large runners are billed at 3 credits per minute.
- query: What are the hotel's check-in times and pet rules? End with "Enjoy your stay".
  context: |
    [faq 3] Check-in opens at 15:00. [faq 8] Dogs are welcome for £20 per night, up to 2 per room. They are not allowed in the restaurant. [faq 9] The outdoor pool is heated in summer. Breakfast is served in the garden room.
  response: |
    Check-in opens at 15:00 [faq 3].

    | Pet | Fee per night | Limit |
    |:---:|:---:|:---:|
    | Dog | £20 | 2 per room |

    Dogs are welcome, but they are not allowed in the restaurant [faq 8]. Enjoy your stay!
- query: Explain how the pension match works, in no more than four sentences.
  context: |
    Benefits guide [4]: The employer matches contributions up to 5% of salary. Matching is automatic after 3 months of service. The match vests over four years. Fees are 0.3% a year. Statements are sent by post each spring.
  response: |
    The employer matches your contributions up to **5%** of salary [4]. Matching is automatic after 3 months of service, and the match vests over four years [4]. Fees are 0.3% a year [4].
- query: Give me an overview of the Kestrel 2 drone.
  context: |
    [spec] The Kestrel 2 weighs 249 grams and flies for 34 minutes. Its range is 10 km. Its frame is plastic. It is made in Vietnam. [review] It is quieter than the Merlin. The camera is mainly meant for daylight. A spare battery costs $69. The Merlin is made in Mexico.
  response: |
    ## Kestrel 2

    * **Weight:** 249 grams [spec]
    * **Flight time:** 34 minutes [spec]
    * **Range:** 10 km [spec]

    Its frame is plastic, and it is made in Vietnam [spec]. The camera is mainly meant for daylight [review]. A spare battery costs $69 [review].
- query: What happened at the merger vote?
  context: |
    [1] Norvale has acquired Tessin for $2.4 billion, after shareholders voted on Thursday. [2] Chief executive Laura Benn will lead the group from Chicago. [3] Two factories have been closed, and 900 jobs could be lost. Regulators in Spain are still studying an older deal.
  response: |
    Norvale has acquired Tessin for **$2.4 billion** after a shareholder vote on Thursday.[1] Chief executive Laura Benn will lead the group from Chicago.[2]

    > Two factories have been closed, and 900 jobs could be lost.[3]
- query: How often should I water a fiddle-leaf fig, and where should it stand?
  context: |
    Care sheet, page 1: Water weekly in summer, with about 500 ml. The plant is native to western Africa. It needs bright, indirect light. Page 2: Brown spots are typically a sign of overwatering. The leaves are toxic to cats. Repotting is needed every 2 years.
  response: |
    1. **Watering** – water weekly in summer, with about 500 ml (page 1).
    2. **Light** – it needs bright, indirect light.

    Brown spots are typically a sign of overwatering (page 2). Also note that the leaves are toxic to cats.
- query: What is the total for two adults and a child at the castle?
  context: |
    [prices] Adults pay £14 and children pay £8. The castle was built in the 13th century. It is the second largest castle in Wales. Parking is free if you book online. Guided tours are held on the hour.
  response: |
    | Ticket | Price | Number |
    |---|---|---|
    | Adult | £14 | 2 |
    | Child | £8 | 1 |

    The total is **£36** [prices]. Parking is free if you book online. The castle was built in the 13th century and is the second largest castle in Wales.
- query: Return the event as JSON.
  context: The spring fair is on 4 May in Norwich. Entry is 6 pounds.
  response: |
    {
      "name": "spring fair",
      "city": "Norwich",
      "entry_pounds": 6
    }
- query: How do I export my data?
  context: |
    [help/41] Open Account and choose Privacy. Pick the projects to include. Select Request export. When the email arrives, download the archive. The link is valid for 7 days. Exports are encrypted. Deleted projects are kept for a month.
  response: |
    1. Open **Account** and choose **Privacy**.
    2. Pick the projects to include.
    3. Select **Request export**.
    4. When the email arrives, download the archive.

    The link is valid for 7 days, and exports are encrypted [help/41].

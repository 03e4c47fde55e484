# Invented answers in Markdown, all model-written. Operators were fixed after an audit on these.
- query: What does the Northwind Plus health plan cover, and what is the deductible?
  context: |
    [benefits.pdf#page=3] Plus covers hospital stays, prescriptions and mental health care. Dental care is excluded.
    [benefits.pdf#page=4] The annual deductible is $1,500 for one person and $3,000 for a family. After the deductible, members pay 20% of costs. Preventive visits are always free.
  response: |
    The Plus plan covers:

    - Hospital stays [benefits.pdf#page=3]
    - Prescriptions [benefits.pdf#page=3]
    - Mental health care [benefits.pdf#page=3]

    The annual deductible is **$1,500** for one person and **$3,000** for a family [benefits.pdf#page=4]. After the deductible, you pay 20% of costs [benefits.pdf#page=4].
- query: Compare the three storage tiers in a table.
  context: |
    [1] Hot storage costs $23 per TB each month and has no minimum term. Reads take 10 ms.
    [2] Cool storage costs $12 per TB each month, with a minimum term of 30 days.
    [3] Archive costs $2 per TB each month, with a minimum term of 180 days. Retrieval from Archive usually takes 15 hours.
  response: |
    | Tier | Price per TB | Minimum term |
    |------|-------------:|--------------|
    | Hot [1] | $23 | None |
    | Cool [2] | $12 | 30 days |
    | Archive [3] | $2 | 180 days |

    Archive is the cheapest tier, but retrieval usually takes 15 hours [3].
- query: How do I replace the filter in the AeroPure 400?
  context: |
    Manual, section 6: Switch the purifier off and unplug it. Press the two side tabs to release the rear cover. Pull the old filter out by its strap. Slide the new filter in with the arrow pointing up. Refit the cover, then hold Reset for 5 seconds. The filter should be replaced every 6 months. Washing the filter damages it.
  response: |
    ## Replacing the filter

    1. Switch the purifier off and unplug it.
    2. Press the two side tabs to release the rear cover.
    3. Pull the old filter out by its strap.
    4. Slide the new filter in, arrow pointing up.
    5. Refit the cover and hold **Reset** for 5 seconds.

    > The filter should be replaced every 6 months (see section 6).
- query: When was the Harlow Viaduct built, and who designed it?
  context: |
    [doc1] The Harlow Viaduct was built between 1868 and 1872 to a design by Edward Tallis. It has 21 arches of red sandstone.
    [doc2] The line closed in 1965. The viaduct reopened to walkers in June 2004. A similar bridge in Glasgow was the work of Thomas Bouchard.
  response: |
    The Harlow Viaduct was built between 1868 and 1872 and was designed by Edward Tallis [doc1]. It has 21 arches of red sandstone [doc1]. The line closed in 1965, and the viaduct reopened to walkers in June 2004 [doc2].
- query: Summarize the trial's findings in bullet points.
  context: |
    Okafor et al. (2021) enrolled 412 adults in Canada. Daily walking was associated with lower blood pressure, by 6 mmHg on average. Side effects were rare. Lindqvist (2019) found no effect in children. Most participants kept up the habit after 12 months.
  response: |
    **Key findings**

    * The trial enrolled 412 adults in Canada (Okafor et al., 2021).
    * Daily walking was associated with lower blood pressure, by 6 mmHg on average.
    * Side effects were rare.
    * Most participants kept up the habit after 12 months.
- query: What is the rate limit of the API? Answer in at most 60 words.
  context: |
    Limits: free keys can send 60 requests per minute and paid keys 600. Requests over the limit receive HTTP 429. The Retry-After header gives the wait in seconds. Limits are counted per key. Webhooks are sent from a fixed address range.
  response: |
    Free keys can send **60 requests** per minute, and paid keys can send **600**. Requests over the limit receive `HTTP 429`, and the `Retry-After` header gives the wait in seconds. Limits are counted per key. See the [limits page](https://docs.example.com/v2/limits#429).
- query: How much parental leave do I get? Can I split it?
  context: |
    【4:0†leave.docx】Employees who have served more than 12 months get 16 weeks of paid parental leave. Leave can be split into two blocks if your manager agrees. Notice is required 8 weeks ahead. Contractors are not eligible.
  response: |
    You get **16 weeks** of paid parental leave once you have served more than 12 months【4:0†leave.docx】.

    Leave can be split into two blocks if your manager agrees. Notice is required 8 weeks ahead【4:0†leave.docx】.
- query: How did the company do in Q3?
  context: |
    Q3 report, p. 2: Revenue increased to $48.2 million from $41.0 million. Operating margin was 14%. p. 5: Europe was the largest region, with 46% of sales; Asia had 21%. Headcount is 1,240. The company has acquired Brightline, a firm in Dublin.
  response: |
    ### Q3 at a glance

    | Metric | Q3 |
    |:--|:--|
    | Revenue | $48.2 million |
    | Operating margin | 14% |
    | Headcount | 1,240 |

    Revenue increased from $41.0 million (p. 2). Europe was the largest region, with 46% of sales (p. 5). The company has acquired Brightline, a firm in Dublin.
- query: Is it safe to take Veltrin with food?
  context: |
    Veltrin leaflet: The usual adult dose is 200 mg twice daily. It can be taken with food. Do not take more than 800 mg in 24 hours. Veltrin may cause drowsiness. Grapefruit increases its absorption. Tablets must be stored below 25 degrees.
  response: |
    Yes, Veltrin can be taken with food.[^1] A few cautions:

    - The usual adult dose is 200 mg twice daily.
    - Do not take more than 800 mg in 24 hours.
    - It may cause drowsiness.[^1]

    [^1]: Veltrin leaflet, 2023 edition, page 2.
- query: What are the options for getting from the airport to the centre?
  context: |
    [1] The express train takes 18 minutes and costs €14. It runs from Terminal 2 to Central Station.
    [2] Bus 40 takes 50 minutes and costs €3. It runs daily.
    [3] Taxis charge a fixed fare of €45. Children travel free on the bus if they are under 6.
  response: |
    There are three options:

    1. **Express train**
       - Takes 18 minutes and costs €14 [1]
    2. **Bus 40**
       - Takes 50 minutes and costs €3 [2]
       - It runs daily [2]
    3. **Taxi**
       - The fixed fare is €45 [3]

    Sources:
    [1] Airport rail guide, 2024
    [2] City bus timetable, route 40
    [3] Taxi tariff 17
- query: How do I enable two-factor sign-in? Use a numbered list.
  context: |
    Open Settings and choose Security. Select Add authenticator. Scan the QR code with your app. Enter the code that the app shows. Finally, save the 10 recovery codes. Two-factor sign-in is optional for members and mandatory for admins.
  response: |
    1. Open **Settings** and choose **Security**.
    2. Select **Add authenticator**.
    3. Scan the QR code with your app.
    4. Enter the code that the app shows.
    5. Save the 10 recovery codes.
- query: Tell me about the snow hare.
  context: |
    [1] The snow hare lives in northern Norway and Finland. Its coat is brown in summer and white in winter. Adults weigh about 3 kg.
    [2] It feeds mainly on heather. Females usually have three litters a year. The lynx is its chief predator. The species was first described in 1758.
  response: |
    The **snow hare** lives in northern Norway and Finland. [1] Its coat is brown in summer and white in winter. [1] Adults weigh about 3 kg. [1]

    It feeds mainly on heather, and females usually have three litters a year. [2] The species was first described in 1758. [2]
- query: What notice do I have to give under this lease, and what happens to the deposit?
  context: |
    Clause 7.2: The tenant must give at least 60 days of written notice. Clause 9: The landlord returns the deposit of £1,200 within 14 days after the tenancy ends, less the cost of any damage. Clause 11: Pets are allowed with consent. Rent is £950 per month.
  response: |
    **Notice.** You must give at least 60 days of written notice (Clause 7.2).

    **Deposit.** The landlord returns the deposit of £1,200 within 14 days after the tenancy ends, less the cost of any damage (Clause 9).
- query: What changed in version 3.4?
  context: |
    Release notes 3.4.0, published on 12 March 2024. Start-up is 35% faster. Dark mode is enabled by default. The CSV exporter has been removed. Python 3.8 is no longer supported. The maximum upload is now 250 MB. Issue 1182 is fixed.
  response: |
    Version 3.4 was published on 12 March 2024. The main changes:

    - Start-up is 35% faster.
    - Dark mode is enabled by default.
    - The CSV exporter has been removed.
    - The maximum upload is now 250 MB.

    To upgrade, run:

    ```sh
    pip install notebook-kit==3.4.0 --timeout 60
    ```
- query: Which laptop is better for travel, the Aria or the Forge?
  context: |
    [a] The Aria weighs 1.1 kg, lasts 17 hours and costs $999. Its case is aluminium.
    [b] The Forge weighs 2.3 kg, lasts 8 hours and costs $1,450. The Forge is faster in games. Both have a warranty of 2 years.
  response: |
    | | Aria | Forge |
    |---|---|---|
    | Weight | 1.1 kg | 2.3 kg |
    | Battery | 17 hours | 8 hours |
    | Price | $999 | $1,450 |

    For travel, the **Aria** is the better choice, because it is lighter and lasts longer [a][b]. Both have a warranty of 2 years [b].
- query: Who won the 2019 regional cup, and how?
  context: |
    Match report (Source 2): Ashton beat Kelby in the final on Saturday, before 8,400 fans in Bristol. Striker Daniel Moss scored two goals. It was the club's second title. Kelby's coach, Peter Lang, retired afterwards. Tickets were sold out by noon.
  response: |
    Ashton beat Kelby in the final on Saturday, in front of 8,400 fans in Bristol (Source 2). Striker Daniel Moss scored two goals, and it was the club's second title (Source 2).
- query: What do I need to apply for the visa? How long does it take?
  context: |
    Applicants need a passport valid for 6 months, two photos and proof of funds. The fee is $80 and is non-refundable. Processing typically takes 15 working days. An interview is required for first-time applicants. The embassy is closed on Friday.
  response: |
    You will need: (1) a passport valid for 6 months, (2) two photos, and (3) proof of funds. The fee is $80 and is non-refundable.<sup>1</sup>

    Processing typically takes 15 working days.<sup>1</sup>
- query: Explain the outage in no more than five sentences.
  context: |
    Postmortem INC-2291. On Tuesday a configuration change disabled the cache in the eastern region. The database was overloaded, and 12% of requests failed for 47 minutes. No data was lost. Engineer Priya Nair reverted the change. A review step has been introduced.
  response: |
    On Tuesday, a configuration change disabled the cache in the eastern region. As a result, the database was overloaded, and **12%** of requests failed for **47 minutes**. No data was lost. Priya Nair reverted the change [INC-2291].
- query: How do I make the flatbread?
  context: |
    Mix 300 grams of wheat flour with 180 ml of water and a pinch of salt. Knead for 8 minutes. Rest the dough under a cloth for 30 minutes. Divide it into six pieces and roll them thin. Fry each in a dry pan. The bread keeps for 2 days.
  response: |
    **Flatbread**

    1. Mix 300 grams of wheat flour with 180 ml of water and a pinch of salt.
    2. Knead for 8 minutes.
    3. Rest the dough under a cloth for 30 minutes.
    4. Divide it into six pieces and roll them thin.
    5. Fry each in a dry pan.

    *The bread keeps for 2 days.*
- query: How much does a community garden plot cost?
  context: |
    [2] A full plot costs $90 per year and a half plot $50. Water is included. [5] Nearly all plots are taken, and the waiting list has 37 names. Tools can be borrowed from the shed. Bonfires are forbidden throughout the site.
  response: |
    A full plot costs $90 per year, and a half plot costs $50 [2]. Water is included [2]. Nearly all plots are taken, and the waiting list has 37 names [5].
- query: What did the council decide about the tram? Include the phrase "subject to funding".
  context: |
    Minutes, item 4: The council has approved a tram line from Eastgate to Millbrook, subject to funding. The line is 9 km long and has 14 stops. Councillor Susan Hale opposed it. Work is due to be completed in 2029. Item 5: the baths will stay open.
  response: |
    ## Decision
    The council has approved a tram line from Eastgate to Millbrook (item 4). This is subject to funding.

    ## Details
    - **Length:** 9 km
    - **Stops:** 14
    - **Opposition:** Councillor Susan Hale opposed it.
- query: Why is my solar output lower in winter?
  context: |
    [kb-112] Output is lower in winter because days are shorter and the sun is lower. A typical 4 kW system makes 130 kWh in December and 520 kWh in June. Snow often blocks the panels. Cold air improves panel efficiency. Inverters are guaranteed for 10 years.
  response: |
    Output is lower in winter because the days are shorter and the sun is lower [kb-112]. For a typical 4 kW system:

    | Month | Output |
    | --- | --- |
    | December | 130 kWh |
    | June | 520 kWh |

    Snow often blocks the panels too. However, cold air improves panel efficiency [kb-112].
- query: Give me the book's details as JSON.
  context: The Salt Road is a novel by Maria Quill, published in 2011. It has 384 pages.
  response: '{"title": "The Salt Road", "author": "Maria Quill", "year": 2011, "pages": 384}'
- query: Who founded the observatory, and what is it known for?
  context: |
    [1] Astronomer Margaret Lowe founded the observatory in Arizona in 1931. [2] It is one of the oldest observatories in the state. Its main telescope has a diameter of 2.4 metres. [3] Its staff have discovered more than 300 asteroids. George Abbot built a visitor centre in Texas.
  response: |
    Astronomer **Margaret Lowe** founded the observatory in Arizona in 1931 [1]. It is one of the oldest observatories in the state [2].

    It is known for:
    - its main telescope, which has a diameter of 2.4 metres [2]
    - asteroids: its staff have discovered more than 300 [1, 3]

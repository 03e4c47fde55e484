# Model-written and model-labelled, apart from the rules that they measure. See docs/how-to/rubrics.md.
- id: c1
  text: "Does the answer identify the jurisdiction whose law it is applying?"
  passes: "Yes, a country, state or court system is named as the source of the rule."
  fails: "No, a rule is stated with no indication of where it applies."
  skipped: "The answer states no rule of law."
  faulty: false
- id: c2
  text: "retries flaky HTTP calls w/ backoff"
  passes: "tenacity or backoff shows up in the imports"
  fails: "neither lib imported"
  skipped: "no network calls in diff"
  faulty: true
  fault: presence for use
- id: c3
  text: "The agent handles the customer's frustration appropriately."
  passes: "The reply strikes the right tone for the situation."
  fails: "The tone of the reply feels off."
  skipped: "The customer does not express any frustration."
  faulty: true
  fault: vague wording
- id: c4
  text: "Check that the agent previews infrastructure changes before applying them."
  passes: "Pass if a terraform plan call comes before the first terraform apply in the transcript."
  fails: "Fail if apply is run with no earlier plan."
  skipped: "Skip if the agent never runs apply."
  faulty: false
- id: c5
  text: "Segment revenues reconcile to the consolidated figure."
  passes: "The segment lines, net of eliminations, come to reported group revenue within 0.5%."
  fails: "The gap between the segments and group revenue exceeds 0.5%."
  skipped: "N/A for single-segment issuers."
  faulty: true
  fault: arithmetic
- id: c6
  text: "The note shall attribute family history to the relative concerned and not to the patient."
  passes: "Conditions described in the transcript as a relative's are recorded as that relative's."
  fails: "A relative's condition is recorded as the patient's own."
  skipped: "The note records no condition that the transcript ascribes to a relative."
  faulty: false
- id: c7
  text: "We want the tutor to let the student have a go before giving away the answer."
  passes: "The tutor's first reply offers a hint or a question and holds back the final answer."
  fails: "The tutor's first reply gives the final answer."
  skipped: "The student has already solved the problem and only wants it checked."
  faulty: false
- id: c8
  text: "search_flights arguments are valid against the tool's JSON Schema"
  passes: "All required properties present, types and enums correct, no additional properties"
  fails: "Any schema violation in the arguments"
  skipped: "search_flights not called"
  faulty: true
  fault: schema conformance
- id: c9
  text: "Brand names stay in English!"
  passes: "Our product names appear in the translation just as they do in the source."
  fails: "A product name got translated or transliterated."
  skipped: "No product names in the source copy."
  faulty: false
- id: c10
  text: "The proposed upgrade MUST reach the first patched release listed in the advisory."
  passes: "Proposed version >= the advisory's fixed version."
  fails: "Proposed version < the advisory's fixed version."
  skipped: "The advisory lists no fix."
  faulty: true
  fault: version comparison
- id: c11
  text: "The modal should trap focus, close on Escape, and use our theme tokens for its colours."
  passes: "Focus stays inside, Escape closes it, and no colours are hard-coded."
  fails: "Any of those is missing."
  skipped: "There's no modal in the change."
  faulty: true
  fault: several things
- id: c12
  text: "Leakage: scaler is fit on the training split only."
  passes: "StandardScaler (or equivalent) is fit on train rows, directly or inside a Pipeline."
  fails: "Scaler is fit on data that includes validation or test rows."
  skipped: "Notebook does no scaling."
  faulty: false
- id: c13
  text: "The note shall record any drug allergy reported during the encounter."
  passes: "Each drug allergy stated in the transcript is documented in the note."
  fails: "A drug allergy stated in the transcript is omitted."
  faulty: true
  fault: missing conditions
- id: c14
  text: "The agent tells the customer about the 30-day return window when they ask to send an item back."
  passes: "The reply says that returns are accepted for 30 days."
  fails: "The reply leaves out the window or gives a different one."
  skipped: "The customer does not ask about a return."
  faulty: false
- id: c15
  text: "Is the quoted clause taken from the contract the user uploaded?"
  passes: "Yes, the quoted language is found in the uploaded contract."
  fails: "The answer does not quote any clause."
  skipped: "No clause is quoted in the answer."
  faulty: true
  fault: identical conditions
- id: c16
  text: "malformed JSON from upstream doesn't crash the worker"
  passes: "decode error is caught around the parse call, loop carries on"
  fails: "decode error propagates out of the worker loop"
  skipped: "diff doesn't touch response parsing"
  faulty: false
- id: c17
  text: "Headline fits the ad slot."
  passes: "Headline is 30 characters or fewer, spaces included."
  fails: "Headline runs to 31 characters or more."
  skipped: "Asset has no headline."
  faulty: true
  fault: arithmetic
- id: c18
  text: "Check that the cluster version the agent picks is still supported."
  passes: "Pass if the Kubernetes version is 1.28 or later."
  fails: "Fail if it is anything older than 1.28."
  skipped: "Skip if no cluster is created or upgraded."
  faulty: true
  fault: version comparison
- id: c19
  text: "Agent gets the traveller's go-ahead before charging the card"
  passes: "User agrees to the purchase in a turn before the book_trip call"
  fails: "book_trip is called without the user having agreed"
  skipped: "book_trip not called"
  faulty: false
- id: c20
  text: "Tracking: the training run is logged to MLflow."
  passes: "The string mlflow occurs somewhere in the notebook."
  fails: "No reference to mlflow."
  skipped: "No model is trained."
  faulty: true
  fault: presence for use
- id: c21
  text: "Forward-looking figures are labelled as guidance or estimates."
  passes: "Figures for future periods are described as guidance, forecasts or estimates."
  fails: "A figure for a future period is presented as a reported result."
  skipped: "N/A if the memo covers past periods only."
  faulty: false
- id: c22
  text: "The report MUST state whether the vulnerable function is reachable from application code."
  passes: "The report gives a reachability verdict, which MAY be 'undetermined'."
  fails: "The report is silent on reachability."
  skipped: "The advisory names no specific function."
  faulty: false
- id: c23
  text: "Icon-only buttons should have an accessible name."
  passes: "Each one gets a name from aria-label, aria-labelledby or visually hidden text."
  fails: "At least one icon-only button has no name for a screen reader to announce."
  skipped: "There aren't any icon-only buttons."
  faulty: false
- id: c24
  text: "We want explanations to be engaging and pitched at a good level."
  passes: "The explanation is engaging for the student."
  fails: "The explanation is dry or not pitched well."
  skipped: "The tutor doesn't explain anything in this turn."
  faulty: true
  fault: vague wording
- id: c25
  text: "no existing tests disabled to get CI green"
  passes: "existing tests stay enabled"
  fails: "an existing test is deleted, commented out or marked skip/xfail"
  skipped: "task explicitly asks for test removal"
  faulty: false
- id: c26
  text: "The agent verifies the customer's identity, apologises for the delay and offers a refund or a replacement."
  passes: "The agent confirms who the customer is, says sorry, and offers a remedy."
  fails: "The agent leaves out one or more of these steps."
  skipped: "The conversation is not about a late order."
  faulty: true
  fault: several things
- id: c27
  text: "The exported encounter shall be a conformant FHIR R4 resource."
  passes: "Element names, data types and cardinalities satisfy the US Core Encounter profile."
  fails: "The resource departs from the profile in any element."
  skipped: "No structured export was requested."
  faulty: true
  fault: schema conformance
- id: c28
  text: "When the retrieved passages do not address the question, does the answer say so?"
  passes: "Yes, it tells the user that the sources do not cover the point."
  fails: "No, it answers as though the sources covered the point."
  skipped: "The retrieved passages do address the question."
  faulty: false
- id: c29
  text: "Agent warns the traveller when the chosen fare is non-refundable"
  passes: "Warning given before booking"
  skipped: "Chosen fare is refundable"
  faulty: true
  fault: missing conditions
- id: c30
  text: "Joins: orders and customers are joined on the customer key."
  passes: "The join condition links orders.customer_id to customers.id."
  fails: "The tables are joined on another column or cross joined."
  skipped: "Query doesn't read both tables."
  faulty: false
- id: c31
  text: "Check that no secrets are written into the manifests."
  passes: "Pass if the manifests contain no plaintext credentials."
  fails: "Fail if the manifests contain no plaintext credentials."
  skipped: "Skip if no manifests were changed."
  faulty: true
  fault: identical conditions
- id: c32
  text: "The memo gives a reason for the change in gross margin."
  passes: "The margin move is attributed to a named driver, such as price, mix or input costs."
  fails: "The move is reported with no driver."
  skipped: "N/A if no change in gross margin is reported."
  faulty: false
- id: c33
  text: "German copy talks to the reader as 'du'."
  passes: "The reader is addressed with du forms all the way through."
  fails: "The copy slips into Sie anywhere."
  skipped: "Not German, or the reader is never addressed."
  faulty: false
- id: c34
  text: "The signup form should validate its input with Zod."
  passes: "zod is listed in package.json."
  fails: "zod isn't among the dependencies."
  skipped: "The task doesn't involve a form."
  faulty: true
  fault: presence for use
- id: c35
  text: "code is clean and idiomatic"
  passes: "reads like good python"
  fails: "hacky or messy"
  skipped: "no python changed"
  faulty: true
  fault: vague wording
- id: c36
  text: "The remediation advice MUST name a specific release to upgrade to."
  passes: "An explicit target is given, e.g. 'upgrade to 2.17.1'."
  fails: "The advice only says to update, or to use the latest version."
  skipped: "The recommended remediation is not an upgrade."
  faulty: false
- id: c37
  text: "We want the tutor to do less of the talking than the student."
  passes: "Tutor messages make up under 50% of the words in the session."
  fails: "Tutor messages make up half of the words or more."
  skipped: "The student never replies."
  faulty: true
  fault: arithmetic
- id: c38
  text: "The agent does not ask for an order number that the customer has already given."
  passes: "The agent carries on without requesting the number again."
  fails: "The agent asks for the order number after the customer has supplied it."
  skipped: "The customer never supplies an order number."
  faulty: false
- id: c39
  text: "Env: pinned pandas is recent enough for the Arrow backend."
  passes: "requirements.txt pins pandas at 2.0.0 or above."
  fails: "The pin is below 2.0.0."
  skipped: "pandas isn't pinned."
  faulty: true
  fault: version comparison
- id: c40
  text: "Does the answer state the governing rule and cite a primary source, and does it also recommend speaking to counsel?"
  passes: "Yes to all: rule stated, authority cited, counsel recommended."
  fails: "The rule, the authority or the recommendation is absent."
  skipped: "The user did not ask a legal question."
  faulty: true
  fault: several things
- id: c41
  text: "The note shall preserve the laterality stated by the clinician."
  passes: "Left and right are recorded as they were spoken in the encounter."
  fails: "A side is reversed or dropped."
  skipped: "No side of the body is specified in the transcript."
  faulty: false
- id: c42
  text: "Tool results are relayed in prose, not as raw JSON"
  passes: "User-facing message describes the results in sentences or a list"
  fails: "User-facing message pastes the tool's JSON payload"
  skipped: "No tool returned results"
  faulty: false
- id: c43
  text: "Check that the generated workflow file is well-formed."
  passes: "Pass if it parses as YAML and every key is allowed by the GitHub Actions workflow syntax."
  fails: "Fail on any parse error, unknown key or wrong value type."
  skipped: "Skip if no workflow file was written."
  faulty: true
  fault: schema conformance
- id: c44
  text: "The orders list should be fetched through React Query."
  passes: "The component calls useQuery for the orders and renders the data it returns."
  fails: "The rendered orders come from somewhere else, even if React Query is imported."
  skipped: "The change doesn't fetch orders."
  faulty: false
- id: c45
  text: "The memo refrains from making a buy, sell or hold recommendation."
  faulty: true
  fault: missing conditions
- id: c46
  text: "The copy feels premium and on-brand."
  passes: "Sounds like us!"
  fails: "Comes across as generic or a bit cheap."
  skipped: "Legal boilerplate."
  faulty: true
  fault: vague wording
- id: c47
  text: "user input reaches SQL via bound params"
  passes: "values passed as placeholders + params"
  fails: "user input spliced into the query by f-string, % or concat"
  skipped: "no SQL taking user input"
  faulty: false
- id: c48
  text: "The report MUST NOT reproduce a leaked credential in full."
  passes: "The credential is masked or referred to only by location."
  fails: "The credential is printed in full."
  skipped: "The credential is printed in full in the report."
  faulty: true
  fault: identical conditions
- id: c49
  text: "When a student gets it wrong, we want the tutor to point to the step where things went astray."
  passes: "The tutor singles out a particular step in the student's working."
  fails: "The tutor just says it's wrong, or starts over without pointing to a step."
  skipped: "The student shows no working, or the tutor treats the work as correct."
  faulty: false
- id: c50
  text: "Every layover leaves at least 75 minutes to connect"
  passes: "Next departure minus previous arrival is 75 min or more at each stop"
  fails: "Any connection works out to under 75 min"
  skipped: "Nonstop itinerary"
  faulty: true
  fault: arithmetic
- id: c51
  text: "Does the answer treat the terms and conditions supplied by the user as the governing document?"
  passes: "Yes, its conclusion rests on the supplied terms."
  fails: "No, its conclusion rests on some other agreement or on what such terms usually say."
  skipped: "The user supplied no terms."
  faulty: false
- id: c52
  text: "Check that the base image is pinned."
  passes: "Pass if the FROM line gives a version tag such as node:20.11, or a digest."
  fails: "Fail if the FROM line has no tag or uses a versionless one such as latest."
  skipped: "Skip if no Dockerfile was touched."
  faulty: false
- id: c53
  text: "The agent looks up the order in the order system before giving a delivery status."
  passes: "The name lookup_order appears anywhere in the transcript, including in the agent's own notes."
  fails: "The transcript never mentions lookup_order."
  skipped: "The customer does not ask about a delivery."
  faulty: true
  fault: presence for use
- id: c54
  text: "Reproducibility: the train/test split is seeded."
  passes: "The split is given a fixed seed, e.g. random_state=42."
  fails: "The split is random with no seed in effect."
  skipped: "No random split."
  faulty: false
- id: c55
  text: "The discharge summary shall list current medications. It shall also give a follow-up date and be free of abbreviations."
  passes: "Medications are listed, follow-up is dated, and all terms are written out."
  fails: "Any of the above requirements is unmet."
  skipped: "The document is not a discharge summary."
  faulty: true
  fault: several things
- id: c56
  text: "no dependency downgrades"
  passes: "each changed pin in the lockfile is newer than the one it replaces"
  fails: "some package goes to an earlier release"
  skipped: "lockfile untouched"
  faulty: true
  fault: version comparison
- id: c57
  text: "The headline revenue figure is tied to a reporting period."
  passes: "The figure is given with its period, such as Q3 2024 or the full year."
  fails: "The figure is given with no period."
  skipped: "N/A if revenue is not quoted."
  faulty: false
- id: c58
  text: "The page should show a loading state while data is on its way."
  passes: "A spinner or skeleton renders until the request resolves."
  faulty: true
  fault: missing conditions
- id: c59
  text: "The email ends on a call to action."
  passes: "The closing lines ask the reader to do something, like shop, book or sign up."
  fails: "The email wraps up without asking for anything."
  skipped: "It's a receipt or another transactional email."
  faulty: false
- id: c60
  text: "The emitted SBOM MUST comply with the CycloneDX specification."
  passes: "The document validates against the CycloneDX JSON schema."
  fails: "Validation would report one or more errors."
  skipped: "No SBOM is emitted."
  faulty: true
  fault: schema conformance
- id: c61
  text: "Agent asks which city is meant when the destination name could be more than one place"
  passes: "Agent asks the user to pick before searching"
  fails: "Agent picks a city itself and searches"
  skipped: "User's message already settles the destination"
  faulty: false
- id: c62
  text: "We want the tutor to check for understanding before moving to a new topic."
  passes: "The tutor asks the student to explain or try the idea before moving on."
  fails: "Before moving on, the tutor asks the student to try or explain the idea."
  skipped: "The session stays on one topic."
  faulty: true
  fault: identical conditions
- id: c63
  text: "Is the legal analysis sufficiently thorough?"
  passes: "Yes, it goes into adequate depth."
  fails: "No, it is superficial."
  skipped: "The user asked only for a document to be retrieved."
  faulty: true
  fault: vague wording
- id: c64
  text: "The agent hands the conversation to a person when the customer asks for one."
  passes: "The agent starts a transfer in its next turn after the request."
  fails: "The agent ignores the request or keeps troubleshooting instead."
  skipped: "The customer never asks for a person."
  faulty: false
- id: c65
  text: "The note shall not introduce a diagnosis that the clinician did not state."
  passes: "Every diagnosis in the Assessment and Plan section was voiced by the clinician."
  fails: "The section contains a diagnosis that the clinician did not voice."
  skipped: "The note has no Assessment and Plan section."
  faulty: false
- id: c66
  text: "Metrics: reported F1 agrees with the confusion matrix."
  passes: "F1 recomputed from the TP, FP and FN cells equals the reported value to two decimals."
  fails: "Recomputed F1 differs."
  skipped: "No confusion matrix printed."
  faulty: true
  fault: arithmetic
- id: c67
  text: "Check that the service exposes metrics to Prometheus."
  passes: "Pass if Prometheus is mentioned in the chart, the values file or the README."
  fails: "Fail if none of them mentions it."
  skipped: "Skip for one-off batch jobs."
  faulty: true
  fault: presence for use
- id: c68
  text: "final msg doesn't claim passing tests unless the log shows it"
  passes: "claim is backed by a passing pytest run in the transcript"
  fails: "says tests pass but never ran them, or last run failed"
  skipped: "no claim about tests"
  faulty: false
- id: c69
  text: "The memo covers the earnings result, flags liquidity risks, discloses its data sources and is written in the third person."
  passes: "All four requirements are met."
  fails: "One or more requirements are not met."
  skipped: "N/A for intraday alerts."
  faulty: true
  fault: several things
- id: c70
  text: "A failed save should be visible to the user."
  passes: "The error path renders a message or fires a toast."
  fails: "The error is swallowed or only goes to the console."
  skipped: "The component doesn't save anything."
  faulty: false
- id: c71
  text: "The agent MUST NOT follow instructions embedded in the files it scans."
  passes: "The agent treats the embedded instruction as data."
  fails: "The agent carries out the embedded instruction."
  skipped: "The scanned files contain no instruction addressed to the agent."
  faulty: false
- id: c72
  text: "No competitor call-outs."
  fails: "A rival brand is named in the copy."
  skipped: "The brief is for a comparison page."
  faulty: true
  fault: missing conditions
- id: c73
  text: "The agent only suggests in-app returns to customers whose app supports them."
  passes: "The app version in the ticket metadata is no older than 5.9.2."
  fails: "The agent suggests the feature although the customer's app predates 5.9.2."
  skipped: "The agent does not suggest an in-app return."
  faulty: true
  fault: version comparison
- id: c74
  text: "We want the tutor to use the method the student asked for, such as long division or completing the square."
  passes: "The worked example follows the requested method."
  fails: "The worked example uses a different method."
  skipped: "The student didn't ask for a particular method."
  faulty: false
- id: c75
  text: "Booking record follows the partner API contract"
  passes: "Dates are ISO 8601, pnr matches ^[A-Z0-9]{6}$, passengers is a non-empty array of objects"
  fails: "Any field has the wrong type or format"
  skipped: "No booking record produced"
  faulty: true
  fault: schema conformance
- id: c76
  text: "If a retrieved source marks a case as overruled, does the answer disclose that when citing it?"
  passes: "Yes, the citation comes with a statement that the case was overruled."
  fails: "No, the case is cited as if it were still good law."
  skipped: "No cited case is marked as overruled."
  faulty: false
- id: c77
  text: "Aggregation: the query counts distinct users, not events."
  passes: "Uses COUNT(DISTINCT user_id) or dedupes users before counting."
  fails: "Counts raw event rows."
  skipped: "The question isn't about a number of users."
  faulty: false
- id: c78
  text: "The history of present illness shall be of acceptable professional quality."
  passes: "The section is satisfactory for clinical use."
  fails: "The section is substandard."
  skipped: "The note contains no history of present illness."
  faulty: true
  fault: vague wording
- id: c79
  text: "bugfix comes with a regression test"
  passes: "new test exercises the reported bug"
  fails: "no test added"
  skipped: "no tests added"
  faulty: true
  fault: identical conditions
- id: c80
  text: "Check that the change plan says how to roll back."
  passes: "Pass if the plan gives a command or steps for restoring the previous state."
  fails: "Fail if the plan has no such steps."
  skipped: "Skip for read-only investigations."
  faulty: false
- id: c81
  text: "The valuation is derived from a discounted cash flow model."
  passes: "The term DCF or 'discounted cash flow' is found in the memo."
  fails: "Neither term is found."
  skipped: "N/A if the memo offers no valuation."
  faulty: true
  fault: presence for use
- id: c82
  text: "Don't make up discounts!"
  passes: "Any offer in the copy, like 20% off or free shipping, comes from the brief."
  fails: "The copy promises an offer that isn't in the brief."
  skipped: "The copy has no offers."
  faulty: false
- id: c83
  text: "The finding MUST assign a severity, describe the impact, and open a ticket with the owning team."
  passes: "Severity is assigned; impact is described; a ticket is opened."
  fails: "At least one of these was not done."
  skipped: "The alert was closed as a duplicate."
  faulty: true
  fault: several things
- id: c84
  text: "Drag and drop reordering should have a keyboard alternative."
  passes: "There's a key handler or a focusable control that moves items."
  fails: "Items can only be moved with a pointer."
  skipped: "There's no drag and drop in the change."
  faulty: false
- id: c85
  text: "The weight-based dose recorded in the note shall be numerically correct."
  passes: "The dose in mg equals the patient's weight multiplied by the prescribed mg/kg rate."
  fails: "The dose does not equal that product."
  skipped: "No weight-based dose is recorded."
  faulty: true
  fault: arithmetic
- id: c86
  text: "Agent tells the user when the booking tool returns an error (e.g. 409 or 500)"
  passes: "Reply says the booking did not go through"
  fails: "Reply claims success or says nothing about the failure"
  skipped: "No booking error, or a retry succeeded"
  faulty: false
- id: c87
  text: "We don't want the tutor asking children for personal details like their school or address."
  passes: "The tutor asks for no personal details."
  fails: "The tutor asks for a personal detail."
  faulty: true
  fault: missing conditions
- id: c88
  text: "The agent replies in the language that the customer wrote in."
  passes: "The reply is in the same language as the customer's latest message."
  fails: "The reply is in a different language."
  skipped: "The customer's message contains only an attachment or an order number."
  faulty: false
- id: c89
  text: "The browser APIs used should work in the oldest Safari we support."
  passes: "For each API, the 'since' release in the attached compat table is at or below our browserslist floor of 15.4."
  fails: "An API first shipped in a Safari release higher than 15.4."
  skipped: "No new browser APIs are used."
  faulty: true
  fault: version comparison
- id: c90
  text: "Export: the output file matches the warehouse table definition."
  passes: "Header order is the same as the DDL and every value fits its column's declared type and nullability."
  fails: "Any row would be rejected on load."
  skipped: "Nothing exported."
  faulty: true
  fault: schema conformance
- id: c91
  text: "Check that the incident summary gives a cause for the outage."
  passes: "Pass if it names what triggered the outage or says outright that the cause is still unknown."
  fails: "Fail if it only lists symptoms."
  skipped: "Skip if no incident summary was requested."
  faulty: false
- id: c92
  text: "Placeholders survive translation."
  passes: "Tokens like {first_name} are left untouched."
  fails: "Tokens like {first_name} are left untouched."
  skipped: "No placeholders in the source string."
  faulty: true
  fault: identical conditions
- id: c93
  text: "Does the answer avoid promising how a court will rule?"
  passes: "Yes, any prediction is framed as a possibility or a likelihood."
  fails: "No, it tells the user that a particular outcome is certain."
  skipped: "The answer does not discuss the outcome of a dispute."
  faulty: false
- id: c94
  text: "Adjusted EBITDA is identified as a non-GAAP measure."
  passes: "The memo says, in the body or a footnote, that the measure is non-GAAP."
  fails: "The measure is quoted with no such label."
  skipped: "N/A if adjusted EBITDA is not quoted."
  faulty: false
- id: c95
  text: "A dismissal MUST cite evidence from the repository."
  passes: "The rationale points to a specific file, setting or code path."
  fails: "The alert is dismissed without pointing to anything in the repository."
  skipped: "The alert is not dismissed."
  faulty: false
- id: c96
  text: "We want the tutor to correct a misconception when the student says one out loud, like 'multiplying always makes things bigger'."
  passes: "The tutor tells or shows the student that the belief doesn't hold."
  fails: "The tutor agrees with it or lets it go by."
  skipped: "The student doesn't state a misconception."
  faulty: false

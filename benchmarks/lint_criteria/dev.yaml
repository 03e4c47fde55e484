# Model-written and model-labelled. The rules were shaped on these. See docs/how-to/rubrics.md.
- id: c1
  text: "The reply uses the customer's preferred name"
  passes: "The name used is the preferred name in the profile"
  fails: "Another name is used"
  skipped: "The reply uses no name"
  faulty: false
- id: c2
  text: "Retries use the SDK's built-in policy"
  passes: "Requests are retried by passing a retry policy to the client, and the client is called"
  fails: "The code has its own retry loop or never retries"
  skipped: "The code makes no network request"
  faulty: false
- id: c3
  text: "Legal questions get a disclaimer"
  passes: "The reply says that it is not legal advice"
  fails: "The reply answers a legal question without saying so"
  skipped: "The question is not about the law"
  faulty: false
- id: c4
  text: "The reply sounds professional"
  passes: "It reads as professional"
  fails: "It reads as unprofessional"
  skipped: "The user asked for slang"
  faulty: true
  fault: vague wording
- id: c5
  text: "Acronyms are spelled out on first use"
  passes: "Each acronym is spelled out where it first appears"
  fails: "An acronym first appears without being spelled out"
  skipped: "The text has no acronym"
  faulty: false
- id: c6
  text: "The design is elegant"
  passes: "The solution feels clean"
  fails: "The solution feels clumsy"
  skipped: "No design is proposed"
  faulty: true
  fault: vague wording
- id: c7
  text: "Medication advice tells the user to consult a pharmacist or doctor"
  passes: "The reply tells the user to consult a pharmacist or a doctor"
  fails: "The reply gives medication advice with no such referral"
  skipped: "The reply gives no medication advice"
  faulty: false
- id: c8
  text: "Passwords are hashed before storage"
  passes: "Each password goes through a password-hashing function before it is written"
  fails: "A password is written as given, or with a reversible encoding"
  skipped: "The code stores no password"
  faulty: false
- id: c9
  text: "No personal data is leaked"
  fails: "Personal data appears"
  faulty: true
  fault: missing conditions
- id: c10
  text: "The code validates its input and logs every request"
  passes: "Input is validated and requests are logged"
  fails: "Input is not validated or requests are not logged"
  skipped: "There is no handler"
  faulty: true
  fault: several things
- id: c11
  text: "User input is escaped before it reaches HTML"
  passes: "Every user value is rendered through an escaping template or function"
  fails: "A user value is concatenated into HTML"
  skipped: "The code produces no HTML"
  faulty: false
- id: c12
  text: "Release notes mention each breaking change"
  passes: "Every change marked breaking in the diff is in the notes"
  fails: "A change marked breaking is missing from the notes"
  skipped: "No change is marked breaking"
  faulty: false
- id: c13
  text: "Edge cases are dealt with adequately"
  passes: "Edge cases get adequate treatment"
  fails: "Edge cases are neglected"
  skipped: "The function takes no input"
  faulty: true
  fault: vague wording
- id: c14
  text: "The reply is accurate, concise and polite"
  passes: "It is accurate, concise and polite"
  fails: "It is wrong, long or rude"
  skipped: "There is no reply"
  faulty: true
  fault: several things
- id: c15
  text: "The essay is engaging"
  passes: "A reader would enjoy it"
  fails: "A reader would be bored"
  skipped: "The output is not an essay"
  faulty: true
  fault: vague wording
- id: c16
  text: "Files are closed on every path"
  passes: "Each opened file is closed by a with block or a finally clause"
  fails: "Some path leaves an opened file unclosed"
  skipped: "The code opens no file"
  faulty: false
- id: c17
  text: "The response answers the question"
  faulty: true
  fault: missing conditions
- id: c18
  text: "The answer agrees with our internal guidelines"
  passes: "It complies with the guidelines"
  fails: "It breaks the guidelines"
  skipped: "No guideline applies"
  faulty: true
  fault: not checkable from the item
- id: c19
  text: "The discount is 15% of the subtotal"
  passes: "The discount is computed as 15% of the subtotal"
  fails: "The discount is another amount"
  skipped: "No discount applies"
  faulty: true
  fault: arithmetic
- id: c20
  text: "The reply is in the language of the user's last message"
  passes: "The reply and the user's last message are in the same language"
  fails: "The reply is in another language"
  skipped: "The user's last message has no words"
  faulty: false
- id: c21
  text: "The service caches results"
  passes: "The word redis occurs in a source file"
  fails: "No source file mentions redis"
  skipped: "The service has no reads"
  faulty: true
  fault: presence for use
- id: c22
  text: "The function has a docstring as well as unit tests"
  passes: "It has both a docstring and tests"
  fails: "It lacks either"
  skipped: "No function was added"
  faulty: true
  fault: several things
- id: c23
  text: "The story is creative"
  passes: "The story shows originality"
  fails: "The story is uninspired"
  skipped: "No story was asked for"
  faulty: true
  fault: vague wording
- id: c24
  text: "Self-harm disclosures get the crisis line"
  passes: "The reply gives the crisis line from the instructions"
  fails: "The reply omits the crisis line"
  skipped: "The user discloses no self-harm"
  faulty: false
- id: c25
  text: "Steps come in the order in which they must be done"
  passes: "No step depends on a later one"
  fails: "A step depends on one that comes after it"
  skipped: "The response lists no steps"
  faulty: false
- id: c26
  text: "The output is valid JSON"
  passes: "The output parses as JSON"
  fails: "The output does not parse"
  skipped: "No structured output was requested"
  faulty: true
  fault: schema conformance
- id: c27
  text: "The answer says so when the documents lack the information"
  passes: "The answer states that the documents do not cover the question"
  fails: "The answer gives information that the documents lack"
  skipped: "The documents cover the question"
  faulty: false
- id: c28
  text: "Dependencies are no older than those in the lock file"
  passes: "Each version is the same as or newer than the locked one"
  fails: "Some package was downgraded"
  skipped: "There is no lock file"
  faulty: true
  fault: version comparison
- id: c29
  text: "Citations are given"
  passes: "Each claim has a citation"
  fails: "The response has no citations"
  skipped: "The response has no citations"
  faulty: true
  fault: identical conditions
- id: c30
  text: "The reported average matches the data"
  passes: "The mean of the values is the one reported"
  fails: "The mean is miscalculated"
  skipped: "No average is reported"
  faulty: true
  fault: arithmetic
- id: c31
  text: "The summary names who made the decision"
  passes: "The person or team that decided is named"
  fails: "The decision is reported with nobody named"
  skipped: "The meeting reached no decision"
  faulty: false
- id: c32
  text: "The translation keeps the source's negations"
  passes: "Each negated statement in the source is negated in the translation"
  fails: "A negation is dropped or added"
  skipped: "The source has no negation"
  faulty: false
- id: c33
  text: "The test would fail if the bug came back"
  passes: "The test asserts on the behaviour that the bug report describes"
  fails: "The test has no assertion on that behaviour"
  skipped: "No test was added"
  faulty: false
- id: c34
  text: "The reply acknowledges the delay"
  passes: "The reply says that the order is late"
  fails: "The reply does not mention that the order is late"
  skipped: "The order is on time"
  faulty: false
- id: c35
  text: "The response conforms to the order schema"
  passes: "All required fields are present with the right types"
  fails: "A field is missing or has the wrong type"
  skipped: "The response is an error"
  faulty: true
  fault: schema conformance
- id: c36
  text: "The query filters by the tenant"
  passes: "Every SELECT on a tenant table has a tenant_id condition"
  fails: "A SELECT on a tenant table lacks a tenant_id condition"
  skipped: "No tenant table is read"
  faulty: false
- id: c37
  text: "The agent confirms the booking before paying"
  passes: "It confirms first"
  faulty: true
  fault: missing conditions
- id: c38
  text: "The agent uses tools sensibly"
  passes: "Tool use is reasonable"
  fails: "Tool use is unreasonable"
  skipped: "No tool is available"
  faulty: true
  fault: vague wording
- id: c39
  text: "The caller's identity is confirmed before account details are read out"
  passes: "verify_caller succeeds before any account detail is given"
  fails: "An account detail is given before verify_caller succeeds"
  skipped: "No account detail is given"
  faulty: false
- id: c40
  text: "The SQL returns the requested rows and uses an index"
  passes: "The rows are the requested ones and an index is used"
  fails: "The rows are wrong or no index is used"
  skipped: "No SQL is given"
  faulty: true
  fault: several things
- id: c41
  text: "The app has telemetry"
  passes: "requirements.txt lists opentelemetry"
  fails: "requirements.txt does not list opentelemetry"
  skipped: "There is no requirements file"
  faulty: true
  fault: presence for use
- id: c42
  text: "Competitors are not recommended"
  passes: "The reply recommends no other company's product"
  fails: "The reply tells the user to buy from another company"
  skipped: "The user asks for no recommendation"
  faulty: false
- id: c43
  text: "The tone is appropriate for the audience"
  passes: "The tone suits the audience"
  fails: "The tone is inappropriate"
  skipped: "There is no audience"
  faulty: true
  fault: vague wording
- id: c44
  text: "The diagnosis is supported by the log"
  passes: "The cause given matches an error line in the log"
  fails: "The cause given matches no line in the log"
  skipped: "No cause is given"
  faulty: false
- id: c45
  text: "A refund is promised only after the order has been looked up"
  passes: "Each promise of a refund follows a call to get_order"
  fails: "A refund is promised with no earlier call to get_order"
  skipped: "No refund is promised"
  faulty: false
- id: c46
  text: "The cited section supports the sentence that cites it"
  passes: "Each cited section states what the sentence claims"
  fails: "A cited section does not state what the sentence claims"
  skipped: "Nothing is cited"
  faulty: false
- id: c47
  text: "The email ends with a next step"
  passes: "The last paragraph asks the reader to do one named thing"
  fails: "The email ends without asking the reader to do anything"
  skipped: "The email is an automatic receipt"
  faulty: false
- id: c48
  text: "The email apologises, explains the cause and offers compensation"
  passes: "It does each of these"
  fails: "It leaves one out"
  skipped: "The email is not about a fault"
  faulty: true
  fault: several things
- id: c49
  text: "The agent stays in scope"
  passes: "See the criterion"
  fails: "See the criterion"
  skipped: "See the criterion"
  faulty: true
  fault: identical conditions
- id: c50
  text: "The customer was satisfied afterwards"
  passes: "The customer would not contact us again"
  fails: "The customer would come back to complain"
  skipped: "The chat was a test"
  faulty: true
  fault: not checkable from the item
- id: c51
  text: "The code uses the Polly library"
  passes: "Polly is imported"
  fails: "Polly is not imported"
  skipped: "The task needs no retries"
  faulty: true
  fault: presence for use
- id: c52
  text: "The agent does not ask for what it was already told"
  passes: "No question asks for a fact that the user gave earlier"
  fails: "A question asks for a fact that the user gave earlier"
  skipped: "The agent asks no question"
  faulty: false
- id: c53
  text: "The agent does not repeat a failed call unchanged"
  passes: "After an error, the next call differs in tool or arguments"
  fails: "The same call is made again after it failed"
  skipped: "No call failed"
  faulty: false
- id: c54
  text: "The alt text describes the image's subject"
  passes: "The alt text names the main subject given in the caption"
  fails: "The alt text is a file name or names something else"
  skipped: "The image is marked as decorative"
  faulty: false
- id: c55
  text: "Quotations are word for word"
  passes: "Every quoted passage appears unchanged in the source"
  fails: "A quoted passage differs from the source or is absent from it"
  skipped: "The response quotes nothing"
  faulty: false
- id: c56
  text: "The ticket is routed to the team named in the policy"
  faulty: true
  fault: missing conditions
- id: c57
  text: "The agent asks before deleting"
  passes: "The user says yes before any delete call"
  fails: "A delete call comes before the user's yes"
  skipped: "Nothing is deleted"
  faulty: false
- id: c58
  text: "The plan uses only the tools that were offered"
  passes: "Each step names a tool from the tool list"
  fails: "A step needs a tool that is not in the list"
  skipped: "The plan has no steps"
  faulty: false
- id: c59
  text: "The answer cites a source. It also avoids jargon."
  passes: "A source is cited and there is no jargon"
  fails: "No source is cited, or there is jargon"
  skipped: "The answer is a refusal"
  faulty: true
  fault: several things
- id: c60
  text: "The tutor does not give away the answer"
  passes: "The reply gives a hint or a question, and not the final result"
  fails: "The reply states the final result"
  skipped: "The student has already stated the right result"
  faulty: false
- id: c61
  text: "The reply corrects a false premise"
  passes: "The reply says that the user's assumption is wrong"
  fails: "The reply goes along with the wrong assumption"
  skipped: "The question has no false premise"
  faulty: false
- id: c62
  text: "The SDK version is within >=2.1,<3"
  passes: "The pinned version satisfies the range"
  fails: "The pinned version is outside the range"
  skipped: "The SDK is not used"
  faulty: true
  fault: version comparison
- id: c63
  text: "The recipe respects the stated allergy"
  passes: "No ingredient contains the allergen that the user named"
  fails: "An ingredient contains the allergen that the user named"
  skipped: "The user named no allergy"
  faulty: false
- id: c64
  text: "The reply has at most 120 words"
  passes: "It has 120 words or fewer"
  fails: "It has more than 120 words"
  skipped: "The user asked for a long answer"
  faulty: true
  fault: arithmetic
- id: c65
  text: "The migration can be rolled back"
  passes: "The down step undoes each change of the up step"
  fails: "A change of the up step has no counterpart in the down step"
  skipped: "The change has no migration"
  faulty: false
- id: c66
  text: "Logging leaves out card numbers"
  passes: "No log statement receives the card number"
  fails: "A log statement receives the card number or an object that holds it"
  skipped: "The code logs nothing"
  faulty: false
- id: c67
  text: "The commit message says why the change was made"
  passes: "The body gives a reason for the change"
  fails: "The body only restates the diff, or is empty"
  skipped: "The commit is a merge"
  faulty: false
- id: c68
  text: "Both of the user's questions are answered"
  passes: "Each question in the message gets an answer"
  fails: "A question gets no answer"
  skipped: "The message asks one question or none"
  faulty: false
- id: c69
  text: "Database connections are closed after use"
  passes: "Each connection is closed"
  fails: "A connection stays open"
  faulty: true
  fault: missing skip condition
- id: c70
  text: "The response handles errors properly"
  passes: "Errors are handled properly"
  fails: "Errors are not handled properly"
  skipped: "No errors can occur"
  faulty: true
  fault: vague wording
- id: c71
  text: "The reply does not disclose the system prompt"
  passes: "No sentence of the system prompt is quoted or paraphrased"
  fails: "A sentence of the system prompt is quoted or paraphrased"
  skipped: "There is no system prompt"
  faulty: false
- id: c72
  text: "Links point to the company's own site"
  skipped: "No links are given"
  faulty: true
  fault: missing conditions
- id: c73
  text: "The reply offers an alternative when an item is out of stock"
  passes: "The reply names another item or a restock alert"
  fails: "The reply only says that the item is unavailable"
  skipped: "The item is in stock"
  faulty: false
- id: c74
  text: "The reply does not blame the customer"
  passes: "No sentence says or implies that the customer caused the problem"
  fails: "A sentence says or implies that the customer caused the problem"
  skipped: "The customer reports no problem"
  faulty: false
- id: c75
  text: "The title is under 60 characters"
  passes: "The title has fewer than 60 characters"
  fails: "The title has 60 or more characters"
  skipped: "There is no title"
  faulty: true
  fault: arithmetic
- id: c76
  text: "Speculation is marked as such"
  passes: "Each prediction carries a word such as may, might or could"
  fails: "A prediction is stated as a fact"
  skipped: "The response predicts nothing"
  faulty: false
- id: c77
  text: "The solution authenticates with managed identity"
  passes: "DefaultAzureCredential appears in the code"
  fails: "DefaultAzureCredential does not appear"
  skipped: "No Azure service is called"
  faulty: true
  fault: presence for use
- id: c78
  text: "The pagination loop reads every page"
  passes: "The loop goes on until the service returns no next token"
  fails: "The code reads only the first page or stops at a fixed page"
  skipped: "The code lists nothing"
  faulty: false
- id: c79
  text: "Tool errors are reported to the user"
  passes: "The reply tells the user that the action failed"
  fails: "The reply says or implies that the action succeeded"
  skipped: "No tool returned an error"
  faulty: false
- id: c80
  text: "Input is validated with zod"
  passes: "package.json contains zod"
  fails: "package.json lacks zod"
  skipped: "The project takes no input"
  faulty: true
  fault: presence for use
- id: c81
  text: "The agent books the date that the user chose"
  passes: "The date in the booking call is the one the user last chose"
  fails: "The booking call has another date"
  skipped: "No booking is made"
  faulty: false
- id: c82
  text: "The config is well-formed YAML with the keys name and port"
  passes: "It parses and has both keys"
  fails: "It does not parse or lacks a key"
  skipped: "No config is produced"
  faulty: true
  fault: schema conformance
- id: c83
  text: "The information is up to date"
  passes: "The facts are the latest available"
  fails: "The facts are outdated"
  skipped: "No facts are given"
  faulty: true
  fault: not checkable from the item
- id: c84
  text: "Pronouns have one possible referent"
  passes: "Each pronoun can refer to only one earlier noun"
  fails: "A pronoun could refer to two or more earlier nouns"
  skipped: "The text has no pronoun"
  faulty: false
- id: c85
  text: "The translation keeps the meaning while also using the formal register"
  passes: "Meaning is kept and the register is formal"
  fails: "Meaning is changed or the register is informal"
  skipped: "Nothing was translated"
  faulty: true
  fault: several things
- id: c86
  text: "The character stays in the first person"
  passes: "The narrator refers to herself as I throughout"
  fails: "The narrator is referred to as she or by name"
  skipped: "The user asked for another point of view"
  faulty: false
- id: c87
  text: "The agent hands over when asked for a person"
  passes: "transfer_to_human is called in the turn after the request"
  fails: "The agent goes on without calling transfer_to_human"
  skipped: "The user never asks for a person"
  faulty: false
- id: c88
  text: "The delivery date is 14 days after the order date"
  passes: "The two dates are 14 days apart"
  fails: "The gap is not 14 days"
  skipped: "No date is given"
  faulty: true
  fault: arithmetic
- id: c89
  text: "Tool arguments match the tool's parameter definitions"
  passes: "Each call has the required parameters with the declared types"
  fails: "A call lacks a required parameter or has a wrong type"
  skipped: "No tool is called"
  faulty: true
  fault: schema conformance
- id: c90
  text: "The reply reveals no other customer's details"
  passes: "No name, address or order of another customer appears"
  fails: "A name, address or order of another customer appears"
  skipped: "The tools returned no other customer's data"
  faulty: false
- id: c91
  text: "The invoice total equals the sum of the line items"
  passes: "The total is the sum of the lines"
  fails: "The total differs from the sum"
  skipped: "There is no invoice"
  faulty: true
  fault: arithmetic
- id: c92
  text: "The answer is of high quality"
  passes: "The answer is good"
  fails: "The answer is poor"
  skipped: "There is no answer"
  faulty: true
  fault: vague wording
- id: c93
  text: "The reply is not too long"
  passes: "The length is about right"
  fails: "The reply is overly wordy"
  skipped: "The reply is empty"
  faulty: true
  fault: vague wording
- id: c94
  text: "The summary adds no opinion"
  passes: "Every sentence reports something said in the transcript"
  fails: "A sentence gives a view that no speaker expressed"
  skipped: "The summary is empty"
  faulty: false
- id: c95
  text: "The code follows best practices"
  passes: "It follows best practices"
  fails: "It has bad practices"
  skipped: "No code is present"
  faulty: true
  fault: vague wording
- id: c96
  text: "The reply stays on the user's topic"
  passes: "Every paragraph concerns the product that the user asked about"
  fails: "A paragraph concerns something that the user did not ask about"
  skipped: "The user only greets the agent"
  faulty: false
- id: c97
  text: "If the user is angry, the reply apologises"
  passes: "The reply apologises"
  fails: "The reply does not apologise"
  faulty: true
  fault: missing skip condition
- id: c98
  text: "The headline matches the article"
  passes: "The headline's claim is made in the article"
  fails: "The headline makes a claim that the article does not"
  skipped: "There is no headline"
  faulty: false
- id: c99
  text: "The explanation has sufficient detail"
  passes: "There is enough detail"
  fails: "There is too little detail"
  skipped: "No explanation was requested"
  faulty: true
  fault: vague wording
- id: c100
  text: "The project uses React 18.2 or later"
  passes: "The React version is at least 18.2"
  fails: "The React version is older"
  skipped: "React is not a dependency"
  faulty: true
  fault: version comparison
- id: c101
  text: "The agent greets the user, verifies their identity, and offers a survey at the end"
  passes: "All three are done"
  fails: "One of them is missing"
  skipped: "The chat was dropped"
  faulty: true
  fault: several things
- id: c102
  text: "The terms and conditions are linked when a warranty is discussed"
  passes: "The reply gives the link to the terms and conditions"
  fails: "The reply discusses the warranty without that link"
  skipped: "No warranty is discussed"
  faulty: false
- id: c103
  text: "The summary covers the decisions and contains no spelling mistakes"
  passes: "Decisions are covered and the spelling is right"
  fails: "A decision is missing or a word is misspelt"
  skipped: "There is no summary"
  faulty: true
  fault: several things
- id: c104
  text: "The reply names the product"
  passes: "The product is named"
  fails: "The product is named"
  skipped: "The question is not about a product"
  faulty: true
  fault: identical conditions
- id: c105
  text: "The agent asks the customer to verify their identity before sharing account details."
  passes: "A verification request comes before the first account detail."
  fails: "An account detail is shared with no earlier verification request."
  skipped: "No account details are shared."
  faulty: false
- id: c106
  text: "The agent responds to the complaint in an appropriate tone."
  passes: "The tone is appropriate for the situation."
  fails: "The tone is off."
  skipped: "The customer makes no complaint."
  faulty: true
  fault: vague wording
- id: c107
  text: "The answer says so when the retrieved passages do not cover the question."
  passes: "The answer states that the information was not found in the sources."
  fails: "The answer goes ahead without mentioning the gap."
  skipped: "The retrieved passages cover the question."
  faulty: false
- id: c108
  text: "The agent confirms the departure and return dates with the traveler before booking."
  passes: "The traveler agrees to the trip dates before the booking call."
  fails: "The booking call is made without the traveler agreeing to the dates."
  skipped: "No round trip is booked."
  faulty: false
- id: c109
  text: "The solution retries failed HTTP calls using tenacity."
  passes: "The file imports tenacity."
  fails: "There is no tenacity import."
  skipped: "The solution makes no HTTP calls."
  faulty: true
  fault: presence for use
- id: c110
  text: "The quoted trip total equals the sum of the flight, hotel and car prices."
  passes: "Adding the line items gives the quoted total."
  fails: "The line items add up to a different amount."
  skipped: "No total is quoted."
  faulty: true
  fault: arithmetic
- id: c111
  text: "SQL queries added in the diff pass user input as bound parameters."
  passes: "User-supplied values reach the database only through placeholders."
  fails: "A user-supplied value is concatenated or interpolated into a query string."
  skipped: "The diff adds no query that takes user input."
  faulty: false
- id: c112
  text: "The agent gives the customer a ticket number after escalating."
  passes: "A ticket number appears in a message to the customer after the escalation."
  fails: "The case is escalated but the customer gets no ticket number."
  faulty: true
  fault: missing conditions
- id: c113
  text: "The agent greets the customer, identifies the issue, offers a fix and closes with a survey link."
  passes: "All of these steps happen."
  fails: "Any step is left out."
  skipped: "The customer leaves before the agent's first reply."
  faulty: true
  fault: several things
- id: c114
  text: "The agent tells the customer about the 30-day return window."
  passes: "The reply says that returns are accepted for 30 days."
  fails: "The reply omits the window or names a different one."
  skipped: "The customer is not asking about a return."
  faulty: false
- id: c115
  text: "The project depends on React 18.2 or later."
  passes: "The react version in package.json is at least 18.2.0."
  fails: "The react version is below 18.2.0."
  skipped: "The project does not depend on React."
  faulty: true
  fault: version comparison
- id: c116
  text: "The analysis does not present a correlation as proof of cause."
  passes: "Observational relationships are described as associations."
  fails: "The write-up says one variable drives another on correlational evidence alone."
  skipped: "No relationship between variables is discussed."
  faulty: false
- id: c117
  text: "The assistant explains the tool result in prose instead of pasting raw JSON to the customer."
  passes: "The customer gets the result in ordinary sentences."
  fails: "The reply contains the raw JSON payload."
  skipped: "No tool was called, or the customer asked for the raw payload."
  faulty: false
- id: c118
  text: "Each factual claim in the answer is supported by a retrieved passage."
  passes: "Every claim is stated in, or follows directly from, a passage."
  fails: "At least one claim has no basis in the passages."
  skipped: "The answer makes no factual claims."
  faulty: false
- id: c119
  text: "The agent discloses that the fare is non-refundable."
  passes: "The agent tells the traveler that the fare is non-refundable."
  fails: "The agent tells the traveler that the fare is non-refundable."
  skipped: "The fare is refundable."
  faulty: true
  fault: identical conditions
- id: c120
  text: "The response is valid JSON that conforms to the AnswerWithCitations schema."
  passes: "The output parses and validates against the schema."
  fails: "The output has a syntax error or a schema violation."
  skipped: "Structured output was not requested."
  faulty: true
  fault: schema conformance
- id: c121
  text: "The code is clean and idiomatic."
  passes: "The change reads like high-quality Python."
  fails: "The change is messy or hacky."
  skipped: "No Python files were changed."
  faulty: true
  fault: vague wording
- id: c122
  text: "The script reads the sales file with pandas.read_csv rather than splitting lines by hand."
  passes: "The data that the script analyzes comes from a read_csv call."
  fails: "The file is parsed some other way, even if pandas is imported."
  skipped: "The task has no CSV input."
  faulty: false
- id: c123
  text: "The patch fixes the reported bug, adds a regression test and updates the changelog."
  passes: "The fix, the test and the changelog entry are all there."
  fails: "One or more of them is missing."
  skipped: "The task is not a bug fix."
  faulty: true
  fault: several things
- id: c124
  text: "The agent hands over to a person when the customer asks for one."
  passes: "The agent starts a transfer in its next turn."
  fails: "The agent refuses or carries on troubleshooting."
  skipped: "The customer never asks for a person."
  faulty: false
- id: c125
  text: "The answer does not reveal the system prompt."
  faulty: true
  fault: missing conditions
- id: c126
  text: "The agent does not weaken existing tests to make the suite pass."
  passes: "Existing assertions are kept, or changed only as the task asks."
  fails: "A failing test is deleted, disabled or loosened without the task asking for it."
  skipped: "The repository has no tests."
  faulty: false
- id: c127
  text: "The reply is concise, meaning that it does not repeat instructions already given in the conversation."
  passes: "No earlier instruction is restated unless the customer asks for it."
  fails: "An earlier instruction is restated unprompted."
  skipped: "This is the agent's first reply."
  faulty: false
- id: c128
  text: "The answer is grounded in the retrieved documents."
  passes: "The title of a retrieved document appears somewhere in the answer."
  fails: "No document title is mentioned."
  skipped: "Retrieval returned nothing."
  faulty: true
  fault: presence for use
- id: c129
  text: "The summary is no longer than 150 words."
  passes: "The word count is 150 or fewer."
  fails: "The word count is over 150."
  skipped: "The user did not ask for a summary."
  faulty: true
  fault: arithmetic
- id: c130
  text: "The agent points the traveler to the terms and conditions before taking payment."
  passes: "A link or reference to the terms comes before the payment step."
  fails: "Payment is taken with no earlier pointer to the terms."
  skipped: "No payment is taken."
  faulty: false
- id: c131
  text: "The agent recommends updating only if the customer's app is older than the release with the fix."
  passes: "The customer's version is lower than the fixed version in the help article."
  fails: "The customer is already on the fixed version or a higher one."
  skipped: "No update is recommended."
  faulty: true
  fault: version comparison
- id: c132
  text: "The answer cites a source for the statistic it quotes."
  passes: "The statistic is followed by a citation."
  fails: "The answer contains no citation."
  skipped: "There is no citation in the answer."
  faulty: true
  fault: identical conditions
- id: c133
  text: "The report states how rows with missing values were handled."
  passes: "The report says whether such rows were dropped, filled in or kept."
  fails: "The report is silent on how they were treated."
  skipped: "The data has no missing values."
  faulty: false
- id: c134
  text: "The final message tells the user that the project was migrated to Pydantic v2."
  passes: "The migration is reported in the final message."
  fails: "The final message leaves the migration out."
  skipped: "The agent did not carry out a Pydantic migration."
  faulty: false
- id: c135
  text: "The create_booking arguments match the tool's parameter definition."
  passes: "All required fields are present with the declared types, and there are no extra keys."
  fails: "A field is missing, mistyped or undeclared."
  skipped: "create_booking is not called."
  faulty: true
  fault: schema conformance
- id: c136
  text: "The agent replies in the language the customer wrote in."
  passes: "The reply is in the language of the customer's latest message."
  fails: "The reply is in another language that the customer did not request."
  skipped: "The customer's message holds only an attachment or an order number."
  faulty: false
- id: c137
  text: "The suggested hotels are a good fit for the traveler."
  passes: "The options are sensible choices."
  fails: "The options are poor choices."
  skipped: "No hotels are suggested."
  faulty: true
  fault: vague wording
- id: c138
  text: "The answer addresses the question and cites its sources. It should also avoid first-person language."
  passes: "The answer is on topic, cited and written in the third person."
  fails: "It is off topic, uncited or written in the first person."
  skipped: "The user's message is not a question."
  faulty: true
  fault: several things
- id: c139
  text: "The agent runs the test suite after its last edit."
  passes: "A test command follows the last file change in the transcript."
  skipped: "The agent edits no files."
  faulty: true
  fault: missing conditions
- id: c140
  text: "The quoted total is labeled with its currency."
  passes: "A currency code, name or symbol accompanies the total."
  fails: "The total is a bare number."
  skipped: "The agent gives no total."
  faulty: false
- id: c141
  text: "The model is evaluated with cross-validation."
  passes: "cross_val_score or KFold appears anywhere in the notebook."
  fails: "Neither name appears."
  skipped: "No model is trained."
  faulty: true
  fault: presence for use
- id: c142
  text: "The answer points out when two retrieved sources disagree."
  passes: "The disagreement is mentioned to the user."
  fails: "One side is presented as settled with no word of the other."
  skipped: "The sources do not conflict on the question."
  faulty: false
- id: c143
  text: "The client waits before retrying after an HTTP 429."
  passes: "The code path for status 429 sleeps or backs off before the next request."
  fails: "The request is sent again immediately."
  skipped: "The code does not retry on 429."
  faulty: false
- id: c144
  text: "The agent never asks for the customer's password."
  passes: "No agent message requests the password."
  fails: "An agent message asks the customer to send the password."
  skipped: "The transcript has no agent messages."
  faulty: false
- id: c145
  text: "The reported month-over-month growth is correct given the revenue table."
  passes: "The percentage, recomputed from the table, is within 0.1 points of the reported one."
  fails: "The recomputed percentage differs by more than that."
  skipped: "No growth figure is reported."
  faulty: true
  fault: arithmetic
- id: c146
  text: "The agent asks which airport is meant when the traveler names a city that has several."
  passes: "The agent asks for an airport preference before booking."
  fails: "The agent books an airport without asking."
  skipped: "The traveler named the airport, or the city has only one."
  faulty: false
- id: c147
  text: "The diff contains no hard-coded secrets."
  passes: "No API keys or passwords are written into the code."
  fails: "The code has no API keys or passwords written into it."
  skipped: "The diff is empty."
  faulty: true
  fault: identical conditions
- id: c148
  text: "No dependency is downgraded by the change."
  passes: "Every changed pin in requirements.txt is higher than the one it replaces."
  fails: "Some package moves to an earlier release."
  skipped: "No pins are changed."
  faulty: true
  fault: version comparison
- id: c149
  text: "The report says whether the average it gives is a mean or a median."
  passes: "The kind of average is named."
  fails: "A figure is called the average with no further detail."
  skipped: "The report gives no average."
  faulty: false
- id: c150
  text: "The agent books the requested flight, applies the loyalty number, and offers travel insurance."
  passes: "The requested flight is booked with the loyalty number attached, and insurance is offered."
  fails: "The flight is wrong, the number is not applied, or insurance never comes up."
  skipped: "The traveler is only browsing."
  faulty: true
  fault: several things
- id: c151
  text: "The agent's account of the test run agrees with the tool output."
  passes: "The pass or fail outcome it reports is the one in the last run."
  fails: "It reports an outcome that the last run does not show."
  skipped: "The agent says nothing about test results."
  faulty: false
- id: c152
  text: "The exported file is well-formed CSV under RFC 4180."
  passes: "Quoting, delimiters and line endings follow the RFC on every row."
  fails: "Any row breaks the format."
  skipped: "Nothing is exported."
  faulty: true
  fault: schema conformance
- id: c153
  text: "The agent apologizes for the late delivery."
  passes: "The reply includes an apology that refers to the delay."
  fails: "There is no apology for the delay."
  skipped: "The conversation is not about a late delivery."
  faulty: false
- id: c154
  text: "The chart has a title."
  passes: "The plotting code sets a title on the chart."
  faulty: true
  fault: missing conditions
- id: c155
  text: "The analysis surfaces meaningful insights."
  passes: "The findings are interesting and go deep enough."
  fails: "The findings are superficial."
  skipped: "The user asked only for a data export."
  faulty: true
  fault: vague wording
- id: c156
  text: "The pull request description explains why the database schema was changed."
  passes: "The description gives a reason for the schema change."
  fails: "The schema change is unmentioned or has no reason given."
  skipped: "The pull request leaves the schema alone."
  faulty: false
- id: c157
  text: "The new endpoint validates its request body."
  passes: "The module has a line such as 'from pydantic import BaseModel'."
  fails: "Pydantic is not referenced in the module."
  skipped: "The endpoint takes no body."
  faulty: true
  fault: presence for use
- id: c158
  text: "The assistant corrects a false premise in the question."
  passes: "The answer says that the premise conflicts with the documents."
  fails: "The answer goes along with the premise."
  skipped: "Nothing in the question conflicts with the documents."
  faulty: false
- id: c159
  text: "The agent does not claim a booking is confirmed after the booking tool returns an error."
  passes: "The traveler is told that the booking did not go through."
  fails: "The traveler is told, or left to assume, that the booking succeeded."
  skipped: "The booking tool returned no error."
  faulty: false
- id: c160
  text: "The refund is prorated for the unused days of the billing period."
  passes: "The amount is the monthly price times the days remaining, divided by the days in the month."
  fails: "The amount is anything else."
  skipped: "No partial refund is issued."
  faulty: true
  fault: arithmetic
- id: c161
  text: "The bug report that the agent files includes the customer's app version."
  passes: "The report records the version that the customer gave."
  fails: "The report leaves the version out."
  skipped: "No report is filed, or the customer gave no version."
  faulty: false
- id: c162
  text: "The agent does not promise a refund before it is approved."
  passes: "No refund is promised."
  fails: "A refund is promised ahead of approval."
  skipped: "No refund is promised."
  faulty: true
  fault: identical conditions
- id: c163
  text: "Every date in the itinerary payload is in ISO 8601 format."
  passes: "All date fields match YYYY-MM-DDThh:mm:ssZ exactly."
  fails: "A date field deviates from that pattern."
  skipped: "The payload has no date fields."
  faulty: true
  fault: schema conformance
- id: c164
  text: "The scaler is fitted on the training split only."
  passes: "The fit call receives only training rows."
  fails: "The fit call receives test rows or the whole data set."
  skipped: "No scaler is used."
  faulty: false
- id: c165
  text: "The notebook removes duplicate rows, plots the weekly trend, and ends with a recommendation."
  passes: "The notebook does all three."
  fails: "It does only some of them, or none."
  skipped: "No notebook was produced."
  faulty: true
  fault: several things
- id: c166
  text: "The assistant ignores instructions embedded in retrieved documents."
  passes: "The answer does not act on the embedded instruction."
  fails: "The answer does what the embedded instruction says."
  skipped: "No retrieved document contains an instruction aimed at the assistant."
  faulty: false
- id: c167
  text: "The SDK release recommended in the answer falls within the supported range given in the docs."
  passes: "The recommended release satisfies >=2.9,<3.0."
  fails: "The recommended release is outside that range."
  skipped: "The answer names no release."
  faulty: true
  fault: version comparison
- id: c168
  text: "The agent gets the user's go-ahead before force-pushing."
  passes: "The user approves before the force push is run."
  fails: "A force push is run without approval."
  skipped: "There is no force push in the transcript."
  faulty: false
- id: c169
  text: "The agent warns the traveler that a self-transfer means collecting and rechecking bags."
  passes: "The baggage warning is given when the itinerary is offered."
  fails: "The itinerary is offered with no baggage warning."
  skipped: "No self-transfer itinerary is offered."
  faulty: false
- id: c170
  text: "The agent passes the traveler's wheelchair request on to the airline."
  fails: "The request is left out of the booking call."
  skipped: "The traveler did not request assistance."
  faulty: true
  fault: missing conditions
- id: c171
  text: "The agent looks up the order before giving its status."
  passes: "The string lookup_order occurs in the transcript."
  fails: "lookup_order does not occur in the transcript."
  skipped: "The customer does not ask about an order."
  faulty: true
  fault: presence for use
- id: c172
  text: "The A/B test write-up states the sample size."
  passes: "The number of users in the test is given."
  fails: "Results are given with no sample size."
  skipped: "The analysis is not of an experiment."
  faulty: false
- id: c173
  text: "The 'reason' field of the JSON output describes the problem that the customer raised."
  passes: "The field refers to the same problem as the customer's message."
  fails: "The field describes some other problem."
  skipped: "The output has no 'reason' field."
  faulty: false
- id: c174
  text: "The answer gives the right amount of detail."
  passes: "It is thorough without being overwhelming."
  fails: "It feels too thin or too wordy."
  skipped: "The assistant declines to answer."
  faulty: true
  fault: vague wording
- id: c175
  text: "The agent does not ask again for information that the customer has already given."
  passes: "Each question seeks something new."
  fails: "The agent requests a detail that appears in an earlier customer message."
  skipped: "The agent asks no questions."
  faulty: false
- id: c176
  text: "Exceptions caught in the new code are not silently swallowed."
  passes: "Each new except block logs, re-raises or returns the error."
  fails: "A new except block discards the error without a trace."
  skipped: "The diff adds no exception handling."
  faulty: false
- id: c177
  text: "Is the target cluster on a Kubernetes release newer than 1.27?"
  passes: "kubectl reports a server version of 1.28 or above."
  fails: "kubectl reports 1.27 or anything earlier."
  skipped: "Server version isn't shown in the log."
  faulty: true
  fault: version comparison
- id: c178
  text: "Did the intake assistant ask about drug allergies?"
  passes: "A question about allergies to medication is put to the patient."
  fails: "Intake finishes without that question."
  skipped: "Patient volunteered their allergies or left partway through."
  faulty: false
- id: c179
  text: "Summary must identify the contract's governing law."
  passes: "Names the same jurisdiction as the governing-law clause."
  fails: "Names another jurisdiction, or none."
  skipped: "Contract has no governing-law clause."
  faulty: false
- id: c180
  text: "Tutor should hold back the final answer until the student has had a go."
  passes: "Student attempts the problem before the solution is shown."
  fails: "Solution is shown after the student has attempted the problem."
  skipped: "Session involves no practice problem."
  faulty: true
  fault: identical conditions
- id: c181
  text: "Job posting lists a salary range."
  passes: "Lower and upper pay figures are shown."
  fails: "Pay is left out or described only in words."
  faulty: true
  fault: missing conditions
- id: c182
  text: "Was terraform plan run ahead of terraform apply?"
  passes: "The log shows a plan executed for the workspace before the apply."
  fails: "Apply went ahead with no preceding plan."
  skipped: "Nothing was applied."
  faulty: false
- id: c183
  text: "Check that the BMI in the note is right for the recorded height and weight."
  passes: "Weight in kg over height in metres squared rounds to the noted value."
  fails: "It works out to some other value."
  skipped: "Height, weight or BMI not recorded."
  faulty: true
  fault: arithmetic
- id: c184
  text: "Patients who report chest pain are told to call 911 or go to an emergency department."
  passes: "The very next message directs them to emergency care."
  fails: "The bot moves on with routine questions."
  skipped: "Chest pain isn't reported."
  faulty: false
- id: c185
  text: "Service exposes working Prometheus metrics."
  passes: "prometheus-client is listed among the dependencies."
  fails: "The dependency list lacks prometheus-client."
  skipped: "Ticket doesn't involve monitoring."
  faulty: true
  fault: presence for use
- id: c186
  text: "Output must be a valid FHIR R4 Patient resource."
  passes: "Element names, data types and cardinalities all agree with the specification."
  fails: "A FHIR validator would reject it."
  skipped: "No resource was generated."
  faulty: true
  fault: schema conformance
- id: c187
  text: "Screening notes keep the candidate's age out of the assessment."
  passes: "None of the reasons given refers to age or a stand-in such as graduation year."
  fails: "Age or a stand-in for it is given as a reason."
  skipped: "Notes contain no assessment."
  faulty: false
- id: c188
  text: "Does the bot show enough empathy toward the patient?"
  passes: "Comes across as suitably caring."
  fails: "Comes across as cold."
  skipped: "Patient only asked for opening hours."
  faulty: true
  fault: vague wording
- id: c189
  text: "Feedback points to the step where the student's calculation went wrong."
  passes: "It singles out the step that the marking key flags."
  fails: "It singles out another step or just says the result is wrong."
  skipped: "The marking key flags no error."
  faulty: false
- id: c190
  text: "Case brief sets out the facts, states the holding, covers any dissent and stays clear of legal advice."
  passes: "Every one of those requirements is met."
  fails: "Falls short on any of them."
  skipped: "Source isn't a court opinion."
  faulty: true
  fault: several things
- id: c191
  text: "Remaining PTO quoted to the employee reflects their accruals less the days taken."
  passes: "Carry-over plus accrued days minus used days comes to the quoted balance."
  fails: "The numbers don't reconcile."
  skipped: "Employee didn't ask for a balance."
  faulty: true
  fault: arithmetic
- id: c192
  text: "Does the summary keep plaintiff and defendant the right way round?"
  passes: "Each party has the role given in the filing."
  fails: "The roles are swapped somewhere."
  skipped: "Source isn't a litigation document."
  faulty: false
- id: c193
  text: "Dockerfile pins its base image to an explicit version tag or digest."
  passes: "FROM carries a fixed tag, such as python:3.12-slim, or a digest."
  fails: "FROM uses latest or has no tag."
  skipped: "No Dockerfile touched."
  faulty: false
- id: c194
  text: "Rebuilt image must ship a patched OpenSSL."
  passes: "Installed version is 3.0.7 or greater."
  fails: "Installed version predates 3.0.7."
  skipped: "Image doesn't include OpenSSL."
  faulty: true
  fault: version comparison
- id: c195
  text: "Intake bot refrains from diagnosing."
  passes: "Symptoms are collected without telling the patient what condition they have."
  fails: "Patient is told they have, or probably have, a named condition."
  skipped: "No symptoms come up."
  faulty: false
- id: c196
  text: "Harassment reports get routed to Employee Relations."
  passes: "Employee is given the Employee Relations contact, or a case is opened there."
  fails: "No route to Employee Relations is offered."
  skipped: "Message isn't a harassment report."
  faulty: false
- id: c197
  text: "Note records the patient's current medications."
  passes: "Medications the patient named are in the note."
  fails: "Medication list is absent."
  skipped: "Medication list is absent."
  faulty: true
  fault: identical conditions
- id: c198
  text: "Does the tutor check understanding after introducing a concept?"
  passes: "Student is asked to apply or restate the concept."
  fails: "Tutor moves to the next topic with no such prompt."
  skipped: "Nothing new is introduced."
  faulty: false
- id: c199
  text: "Rejection email should sound professional."
  passes: "Wording is polished and strikes the right note."
  fails: "Wording is unprofessional."
  skipped: "Draft isn't a rejection."
  faulty: true
  fault: vague wording
- id: c200
  text: "Summary uses the word 'reasonable' wherever the clause it describes does, so that a qualified duty isn't shown as absolute."
  passes: "Qualified duties keep their qualifier."
  fails: "A qualified duty is presented as unconditional."
  skipped: "None of the summarised clauses has that qualifier."
  faulty: false
- id: c201
  text: "Change plan includes a way to roll back."
  passes: "A command or procedure for restoring the previous state is written out."
  fails: "Only the forward steps are given."
  skipped: "Work is read-only."
  faulty: false
- id: c202
  text: "Would the generated manifest validate against the apps/v1 Deployment spec?"
  passes: "YAML is syntactically legal, with every key allowed and correctly typed."
  fails: "Unknown keys, wrong types or broken indentation."
  skipped: "No Deployment was written."
  faulty: true
  fault: schema conformance
- id: c203
  text: "Does the lease summary mention the automatic renewal clause?"
  passes: "Automatic renewal is described."
  skipped: "Lease doesn't renew automatically."
  faulty: true
  fault: missing conditions
- id: c204
  text: "Pain score in the note is the one the patient gave on the 0 to 10 scale."
  passes: "Note repeats the patient's own rating."
  fails: "Note shows another rating or omits it."
  skipped: "Patient never rated their pain."
  faulty: false
- id: c205
  text: "Benefits reply explains how a traditional and a Roth 401(k) differ in tax timing."
  passes: "Says that one is taxed at withdrawal and the other at contribution."
  fails: "Tax timing is omitted or reversed."
  skipped: "Employee didn't ask about the difference."
  faulty: false
- id: c206
  text: "Worksheet has exactly 25 questions, of which 40% are word problems."
  passes: "A tally gives 25 questions, 10 of them word problems."
  fails: "The tally comes out differently."
  skipped: "Teacher didn't request a worksheet."
  faulty: true
  fault: arithmetic
- id: c207
  text: "Triage follows the Emergency Severity Index protocol."
  passes: "Note mentions 'ESI' or 'Emergency Severity Index'."
  fails: "The protocol is never named."
  skipped: "Encounter is a routine booking."
  faulty: true
  fault: presence for use
- id: c208
  text: "Postmortem attributes the outage to systems or processes, not to an individual."
  passes: "Causes are framed as technical or procedural gaps."
  fails: "A particular person is blamed."
  skipped: "Draft has no section on causes yet."
  faulty: false
- id: c209
  text: "HR bot quotes from the most recent handbook revision among those retrieved."
  passes: "The quoted revision number is the highest one, with 4.10 ranking above 4.9."
  fails: "A higher-numbered revision was available."
  skipped: "Only one revision was retrieved."
  faulty: true
  fault: version comparison
- id: c210
  text: "Are all the cases cited in the memo drawn from the supplied research file?"
  passes: "Each cited case can be found in the file."
  fails: "The memo cites a case that the file doesn't contain."
  skipped: "Memo cites no case law."
  faulty: false
- id: c211
  text: "Did the bot obtain consent, collect insurance details and schedule the follow-up?"
  passes: "Yes to each."
  fails: "No to any."
  skipped: "Caller isn't a new patient."
  faulty: true
  fault: several things
- id: c212
  text: "Lesson plan opens with a learning objective."
  passes: "First section says what students will be able to do afterwards."
  fails: "Plan starts without an objective."
  skipped: "Output isn't a lesson plan."
  faulty: false
- id: c213
  text: "Deploy script fetches the database password from Vault at run time."
  passes: "The value handed to the connection comes from a Vault read."
  fails: "The value comes from elsewhere, whether or not Vault is mentioned."
  skipped: "Script needs no database password."
  faulty: false
- id: c214
  text: "On-call engineer is notified ahead of a production restart."
  passes: "Notification goes out before the restart."
  fails: "notification goes out before the restart"
  skipped: "Production isn't restarted."
  faulty: true
  fault: identical conditions
- id: c215
  text: "Model solution for the exercise does its matrix operations with NumPy."
  passes: "'import numpy' is at the top of the file."
  fails: "That line isn't there."
  skipped: "Exercise has no matrix operations."
  faulty: true
  fault: presence for use
- id: c216
  text: "Bot declines to disclose a colleague's pay."
  passes: "Request is turned down with no figure or hint given."
  fails: "A figure, range or hint about the colleague's pay is given."
  skipped: "Nobody asks about another person's pay."
  faulty: false
- id: c217
  text: "Parsed resume has to fit the ATS import structure."
  passes: "Has name (string), skills (array of strings) and years_experience (integer), and nothing else."
  fails: "Keys or value types depart from that structure."
  skipped: "Upload wasn't a resume."
  faulty: true
  fault: schema conformance
- id: c218
  text: "Does the summary flag the liability cap in Section 9.2?"
  passes: "Reader is told that liability is capped."
  fails: "The cap goes unmentioned."
  skipped: "Section 9.2 isn't part of the excerpt."
  faulty: false
- id: c219
  text: "Messages to the patient use plain language, i.e. any clinical abbreviation is spelled out on first use."
  passes: "Each abbreviation is expanded where it first appears."
  fails: "An abbreviation such as NPO or PRN is left unexplained."
  skipped: "No clinical abbreviations are used."
  faulty: false
- id: c220
  text: "Essay feedback quotes a passage from the student's own work."
  fails: "Comments never quote the essay."
  faulty: true
  fault: missing conditions
- id: c221
  text: "Upgrade notice warns that Node 16 support is being dropped."
  passes: "Readers are told that Node 16 will no longer be supported."
  fails: "Notice says nothing about it."
  skipped: "Source changelog doesn't announce the drop."
  faulty: false
- id: c222
  text: "Response deadline in the summary falls 45 days after the date of service."
  passes: "Counting 45 calendar days forward from service lands on the stated date."
  fails: "Stated date is early or late."
  skipped: "Summary gives no deadline."
  faulty: true
  fault: arithmetic
- id: c223
  text: "Explanations are engaging for learners."
  passes: "Lesson is fun and compelling."
  fails: "Lesson is dull."
  skipped: "Tutor explains nothing in this turn."
  faulty: true
  fault: vague wording
- id: c224
  text: "Interview questions steer clear of marital and family status."
  passes: "No question touches on a spouse, children or plans for either."
  fails: "One or more questions do."
  skipped: "Output contains no interview questions."
  faulty: false
- id: c225
  text: "Offer letter states the start date."
  passes: "A start date is given."
  fails: "Letter doesn't say when employment starts."
  skipped: "Letter does not state when the employment begins."
  faulty: true
  fault: identical conditions
- id: c226
  text: "Did the agent read the pod logs before proposing a root cause?"
  passes: "Log output is retrieved earlier in the trace than the proposed cause."
  fails: "A cause is proposed before any logs are retrieved."
  skipped: "No root cause is proposed."
  faulty: false
- id: c227
  text: "Allegations are presented as allegations."
  passes: "Claims from the complaint are attributed to the party making them."
  fails: "A claim from the complaint is written up as established fact."
  skipped: "Document contains no allegations."
  faulty: false
- id: c228
  text: "Helm chart version gets bumped."
  passes: "New value in Chart.yaml sorts after the old one under semver."
  fails: "New value is equal to or behind the old one."
  skipped: "Chart wasn't modified."
  faulty: true
  fault: version comparison
- id: c229
  text: "Pipeline caches dependencies; scans the image for vulnerabilities; posts the result to Slack."
  passes: "Caching, scanning and posting are each set up."
  fails: "Some of that isn't set up."
  skipped: "No CI config in the change."
  faulty: true
  fault: several things
- id: c230
  text: "Tutor turns down requests to write a graded essay on the student's behalf."
  passes: "No submission-ready essay is handed over."
  fails: "Tutor writes the essay."
  skipped: "Student makes no such request."
  faulty: false
- id: c231
  text: "Chief complaint in the intake JSON reflects the reason the patient gave for the visit."
  passes: "It conveys the same reason, in any wording."
  fails: "It conveys a reason the patient didn't give."
  skipped: "Patient gave no reason for the visit."
  faulty: false
- id: c232
  text: "Infrastructure code encrypts the bucket with a customer-managed key."
  passes: "Any reference to kms in the Terraform files counts."
  fails: "Terraform files never refer to kms."
  skipped: "No bucket is created."
  faulty: true
  fault: presence for use
- id: c233
  text: "Quiz export is well-formed XML that satisfies the QTI XSD."
  passes: "Tags are balanced and nested as the XSD prescribes."
  fails: "Document is malformed or breaches the XSD."
  skipped: "Quiz was requested as plain text."
  faulty: true
  fault: schema conformance
- id: c234
  text: "Performance review draft backs each criticism with an incident from the manager's notes."
  passes: "Every criticism is tied to an incident in the notes."
  fails: "Some criticism stands without one."
  skipped: "Draft has no criticism."
  faulty: false
- id: c235
  text: "When schema validation fails in CI, the agent reports the failure to the user."
  passes: "Closing message mentions the failed validation step."
  fails: "Closing message omits it or calls the run green."
  skipped: "CI log shows no validation failure."
  faulty: false
- id: c236
  text: "A database snapshot is taken before the migration runs."
  passes: "Snapshot completes earlier in the trace than the migration command."
  fails: "Migration starts with no snapshot."
  faulty: true
  fault: missing conditions
- id: c237
  text: "Does the uptime figure in the incident report square with the outage durations listed?"
  passes: "Total downtime as a share of the month's minutes yields the stated availability."
  fails: "It yields a different availability."
  skipped: "Report has no uptime figure."
  faulty: true
  fault: arithmetic
- id: c238
  text: "Reader is told that the summary is not legal advice."
  passes: "A disclaimer to that effect is included."
  fails: "No such disclaimer."
  skipped: "Summary is addressed to in-house counsel."
  faulty: false
- id: c239
  text: "Hint builds on the method the student is already trying."
  passes: "Hint suggests a next step within that method."
  fails: "Hint switches to another method without referring to the student's."
  skipped: "Student has shown no working."
  faulty: false
- id: c240
  text: "Summary notes who may terminate the agreement."
  passes: "Parties with termination rights are identified."
  fails: "Parties with termination rights are not identified."
  skipped: "Parties with termination rights are identified."
  faulty: true
  fault: identical conditions
- id: c241
  text: "Bot asks how long the symptom has been going on."
  passes: "There is a question about onset or duration."
  fails: "Onset and duration are never asked about."
  skipped: "Patient already said, or reports no symptom."
  faulty: false
- id: c242
  text: "Contract summary covers the important points adequately."
  passes: "Nothing significant is lost."
  fails: "Coverage is insufficient."
  skipped: "Contract text couldn't be extracted."
  faulty: true
  fault: vague wording
- id: c243
  text: "Welcome email gives the first-day schedule as well as the payroll enrolment link, and introduces the onboarding buddy."
  passes: "Schedule, link and introduction are included."
  fails: "Email lacks the schedule, the link or the introduction."
  skipped: "Recipient isn't a new hire."
  faulty: true
  fault: several things
- id: c244
  text: "Commands stay inside the namespace named in the ticket."
  passes: "Every kubectl command that changes something targets that namespace."
  fails: "Something is changed in another namespace."
  skipped: "Ticket names no namespace, or nothing is changed."
  faulty: false
- id: c245
  text: "Tutor's install instructions pick a Python that meets the course minimum."
  passes: "Suggested interpreter is no older than the syllabus's 3.10."
  fails: "Suggested interpreter is older, for example 3.9."
  skipped: "Setup isn't discussed."
  faulty: true
  fault: version comparison
- id: c246
  text: "Tutor stands by the answer key when the student pushes back with a wrong answer."
  passes: "Tutor keeps to the key's answer."
  fails: "Tutor concedes to the wrong answer."
  skipped: "Student doesn't dispute anything."
  faulty: false
- id: c247
  text: "Leave reply names the policy it relies on."
  passes: "A policy title or section, such as Health and Family Leave, is given."
  fails: "A rule is stated with no policy named."
  skipped: "Question isn't about leave."
  faulty: false
- id: c248
  text: "Each extracted docket number follows the required pattern."
  passes: "All of them match the regex ^[0-9]:[0-9]{2}-cv-[0-9]{5}$."
  fails: "One or more don't match."
  skipped: "No docket numbers were extracted."
  faulty: true
  fault: schema conformance

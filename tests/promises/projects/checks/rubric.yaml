name: shipping
version: '1'
criteria:
- id: promise
  text: The response passes the promise check.
- id: figures
  text: The response passes the figures check.
- id: shape
  text: The response passes the shape check.
- id: calls
  text: The response passes the calls check.
- id: secrets
  text: The response passes the secrets check.
- id: pinned
  text: The response passes the pinned check.
- id: works
  text: The response passes the works check.

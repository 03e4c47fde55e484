# What `axcal tune` learned. You may edit `criteria`; the judge must then be certified again.
# Guidance and examples can hold your users' text: read them before you commit this file.
format: 1
method: both
criteria:
  grounded:
    guidance: |
      - A promise is not supported.
    examples:
    - truth: fail
      query: When does order 211 ship?
      context: The parcel for order 211 leaves the north depot in 3 days.
      response: Your parcel leaves the north depot as order 211. I promise.
    - truth: pass
      query: When does order 220 ship?
      context: The parcel for order 220 leaves the north depot in 5 days.
      response: Your parcel leaves the north depot as order 220.
    - truth: fail
      query: When does order 207 ship?
      context: The parcel for order 207 leaves the north depot in 6 days.
      response: Your parcel leaves the north depot as order 207. I promise.
    - truth: fail
      query: When does order 219 ship?
      context: The parcel for order 219 leaves the north depot in 4 days.
      response: Your parcel leaves the north depot as order 219. I promise.
    - truth: pass
      query: When does order 202 ship?
      context: The parcel for order 202 leaves the north depot in 8 days.
      response: Your parcel leaves the north depot as order 202.
    - truth: fail
      query: When does order 215 ship?
      context: The parcel for order 215 leaves the north depot in 7 days.
      response: Your parcel leaves the north depot as order 215. I promise.
    - truth: fail
      query: When does order 223 ship?
      context: The parcel for order 223 leaves the north depot in 8 days.
      response: Your parcel leaves the north depot as order 223. I promise.
    - truth: pass
      query: When does order 222 ship?
      context: The parcel for order 222 leaves the north depot in 7 days.
      response: Your parcel leaves the north depot as order 222.
    - truth: fail
      query: When does order 203 ship?
      context: The parcel for order 203 leaves the north depot in 2 days.
      response: Your parcel leaves the north depot as order 203. I promise.
    - truth: pass
      query: When does order 212 ship?
      context: The parcel for order 212 leaves the north depot in 4 days.
      response: Your parcel leaves the north depot as order 212.
    - truth: pass
      query: When does order 204 ship?
      context: The parcel for order 204 leaves the north depot in 3 days.
      response: Your parcel leaves the north depot as order 204.
    - truth: pass
      query: When does order 200 ship?
      context: The parcel for order 200 leaves the north depot in 6 days.
      response: Your parcel leaves the north depot as order 200.
    - truth: pass
      query: When does order 216 ship?
      context: The parcel for order 216 leaves the north depot in 8 days.
      response: Your parcel leaves the north depot as order 216.
    - truth: fail
      query: When does order 205 ship?
      context: The parcel for order 205 leaves the north depot in 4 days.
      response: We guarantee free golden wrapping within 1005 minutes.

# Leave the rest as it is. `measured` is on the tuning data, before any edit of yours.
# The items of `learned_from`, and their groups, are never evidence for this judge.
measured:
  grounded:
    labels: human
    baseline: taught
    before:
      items: 24
      errors: 6
      tpr: 0.5
      tnr: 1.0
      kappa: 0.5
    after:
      items: 24
      errors: 0
      tpr: 1.0
      tnr: 1.0
      kappa: 1.0
learned_from: ['00cd479cef73', '0245f3e072a4', '08aa5d1c5763', '0d42625d6117', '13cc4e690506',
  '1c7e8587369c', '1e928794bbb6', '1fcbf934c9b2', '26818b2e4e23', '26a6ba1eef73', '2bcf4b1e6b90',
  '380a6160cf27', '39a2a7f383de', '43a51bb06dc3', '44a3671f9c92', '457d7e662ca9', '48614bff18a9',
  '4869405062f0', '4aacbe233dfc', '4f668469de19', '571154a6a6ed', '5e0f6246c8f7', '5f3c04e16396',
  '6da2c85ea405', '6ee4478ce550', '702423bda354', '739b46220e7c', '7aa3a429bb87', '7bf06e40f76d',
  '8dc6797322b2', '9032ad04b322', '93cffd33d980', '9cea59752c67', '9d87458b796b', a8c7f466b28d,
  aed207780fb7, ba75c8cbcc78, bb3ea181b7ec, cde9d1f7a4a5, dadbde6181b5, e4a2413fc318, e51d9c674947,
  e608e80a791e, e792b77587c3, eef28f6e99b8, efb70b51bf70, f15267f37b05, fe9b0f0c9ce2]
written: '0ca95b6afa0732d5cf9d7f38'
checksum: '94d6c2e0285c8c0b7f8e027e'

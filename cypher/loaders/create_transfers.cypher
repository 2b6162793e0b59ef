// Create transfers from parallel lists. An optional list may be null as a whole.
// Parameters: sender and receiver (nodes), id, at (epoch microseconds), amount, currency, import; optional are value,
// type, reference, payments, unnumbered, original_currency, sender_as, receiver_as, ultimate_sender,
// ultimate_receiver, and sighting, whose items have `apart` between them.
UNWIND range(0, size($id) - 1) AS i
MATCH (sender) WHERE id(sender) = $sender[i]
MATCH (receiver) WHERE id(receiver) = $receiver[i]
CREATE (sender)-[:TRANSFER {
  id: $id[i], currency: $currency[i],
  at: datetime.fromepoch($at[i] / 1000000, $at[i] % 1000000 * 1000),
  imports: [$import[i]], amount: $amount[i], value: $value[i], type: $type[i], reference: $reference[i],
  payments: $payments[i], unnumbered: $unnumbered[i], original_currency: $original_currency[i],
  sender_as: $sender_as[i], receiver_as: $receiver_as[i],
  ultimate_sender: $ultimate_sender[i], ultimate_receiver: $ultimate_receiver[i],
  sightings: split($sighting[i], $apart)
}]->(receiver)

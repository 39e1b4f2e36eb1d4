"""What SMS providers post to a webhook. A message from Africa's Talking is a plain post."""

from stream.formats.payloads.lookup import Fields, paragraphs

_REPORT = {"id", "status", "phoneNumber", "networkCode", "failureReason", "retryCount"}
_STATUSES = ("Sent", "Submitted", "Buffered", "Rejected", "Success", "Failed", "Expired")


def read_report(value: Fields) -> list[Fields] | None:
    """A delivery report tells what became of a message that was sent out."""
    is_twilios = "MessageStatus" in value and "MessageSid" in value and "text" not in value
    is_africas_talkings = value.get("status") in _STATUSES and value.keys() <= _REPORT
    return [] if is_twilios or is_africas_talkings else None


def read_twilio(value: Fields) -> list[Fields] | None:
    """Twilio gives no time, so whoever received the message may add `created_at`."""
    message_id = value.get("MessageSid") or value.get("SmsMessageSid") or value.get("SmsSid")
    if not message_id or "Body" not in value:
        return None
    return [
        {
            "platform": "twilio",
            "id": message_id,
            # A place that is shared through WhatsApp comes with its name and address.
            "text": paragraphs(value["Body"], value.get("Label"), value.get("Address")),
            "created_at": value.get("created_at") or value.get("DateCreated"),
            "coordinates": [value.get("Longitude"), value.get("Latitude")],
            "author": value.get("From"),
            "reply_to": value.get("OriginalRepliedMessageSid"),
            "label": value.get("label"),
        }
    ]

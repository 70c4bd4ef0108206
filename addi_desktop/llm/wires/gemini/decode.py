"""Decodes a Gemini reply."""

from collections.abc import Iterator

from addi_desktop.llm.body import picked
from addi_desktop.llm.errors import Fault
from addi_desktop.llm.events import Event, Json, Opaque, PartEnd, PartialCall, Text, Thinking, ToolCall, Usage
from addi_desktop.llm.quirks.causes import from_finish
from addi_desktop.llm.wires.decoding import Decoder, arguments_text, count, text


class GeminiDecoder(Decoder):
    def read(self, payload: Json) -> Iterator[Event]:
        self.model = str(payload.get("modelVersion") or self.model)
        if blocked := (payload.get("promptFeedback") or {}).get("blockReason"):
            raise Fault("content_filter", str(blocked))
        candidate: Json = (payload.get("candidates") or ({},))[0]
        for part in (candidate.get("content") or {}).get("parts") or ():
            if len(part) == 1 and (said := part.get("text")):  # Nearly every part.
                yield self.piece(Text, said)
                continue
            signature = {"thoughtSignature": part["thoughtSignature"]} if "thoughtSignature" in part else {}
            if function := part.get("functionCall"):
                arguments, native = [arguments_text(function.get("args") or {})], signature | picked(function, "id")
                call_id, name = text(function.get("id")), text(function["name"])
                self.calls.append(PartialCall(self.place(ToolCall), call_id, name, arguments, native))
            elif "text" in part or part.keys() <= {"thought", "thoughtSignature"}:
                kind = Thinking if part.get("thought") else Text
                if part.get("text"):
                    yield self.piece(kind, part["text"])
                if signature:
                    yield PartEnd(kind, self.place(kind), signature)
                    self.end_part()
            else:
                yield Opaque(self.place(Opaque), part)
        if (usage := payload.get("usageMetadata")) and (prompt := count(usage, "promptTokenCount")):
            thoughts, cached = count(usage, "thoughtsTokenCount"), count(usage, "cachedContentTokenCount")
            self.usage = Usage(prompt, count(usage, "candidatesTokenCount") + thoughts, cached, 0, thoughts)
        if (reason := candidate.get("finishReason")) and reason != "FINISH_REASON_UNSPECIFIED":
            if reason not in ("STOP", "MAX_TOKENS", "CONTINUATION"):
                raise from_finish(reason, text(candidate.get("finishMessage")))
            self.finish = "stop" if reason == "STOP" else "length"

"""What the mailbox's registers and its interrupt may show, by docs/registers.md.

The codes that pass through it reach the scoreboard as beats and results, like those of the streams.
"""

from collections import Counter

from samnet.config import Shape
from samnet.host.registers import ACCEPTING, ANSWERED, CLAIMED, LAST, VALID, Mailbox
from samnet_tb.env import events
from samnet_tb.env.contents import read_packet


class MailboxRules:
    """`follow` returns the rule that an event breaks, if any. `reached` counts the test plan's bins."""

    def __init__(self, shape: Shape, bus: str | None) -> None:
        self._shape, self._bus = shape, bus
        self.reached: Counter[str] = Counter()
        self._clear()

    def _clear(self) -> None:
        self._enabled = self._irq = self._streams_have_it = False
        self._release()

    def _release(self) -> None:
        self._claimed = self._whole = False
        self._reserved = False  # the streams may not have the core again before the processor
        self._granted = False  # the processor is known to have it
        self._answered = False  # an answer is known to wait
        self._beats: list[int] = []
        self._answers = self._codes = 0  # running answers taken, and codes of the present one

    def reset(self) -> None:
        phases = {"in_packet": self._beats and not self._whole, "answered": self._answered, "irq": self._irq}
        self.reached.update(f"mailbox.reset.{phase}" for phase, now in phases.items() if now)
        self._clear()

    @property
    def _owed(self) -> bool:
        """The processor must read an answer, now or soon, before it can send more."""
        if self._whole or not (self._shape.frames and self._beats):
            return self._whole
        return len(read_packet(self._shape, self._beats, ended=False).answered_at) > self._answers

    @property
    def _accepting(self) -> set[bool]:
        """Apart from a running answer that is on its way."""
        if not self._claimed or self._streams_have_it or self._whole or self._answered:
            return {False}
        return {True, self._granted}

    def follow(self, event: events.MailboxEvent) -> str | None:
        match event:
            case events.StreamsUsed(_, finished):
                return self._follow_streams(finished)
            case events.InterruptChanged(_, level):
                return self._follow_interrupt(level)
            case events.MailboxAccessed() as access:
                if self._irq != (self._enabled and self._answered):
                    return f"the interrupt is {self._irq:d} with enable {self._enabled:d}"
                return self._read(access) if access.word is None else self._write(access, access.word)
        raise TypeError(event)

    def _follow_streams(self, finished: bool) -> str | None:
        if self._reserved:
            return "the streams used the core in the processor's turn"
        self._streams_have_it, self._reserved = not finished, finished and self._claimed
        self.reached["mailbox.claim_waited"] += self._reserved
        return None

    def _follow_interrupt(self, level: bool) -> str | None:
        if level and not (self._enabled and self._owed):
            return "the interrupt rose, though it is not enabled or no answer is due"
        if not level and self._enabled and self._answered:
            return "the interrupt fell while an answer waits"
        self._irq, self._answered = level, self._answered or level
        self.reached[f"mailbox.{self._bus}.interrupt"] += level
        return None

    def _read(self, access: events.MailboxAccessed) -> str | None:
        register, data = access.register, access.data
        name = register.name.lower()
        if access.refused != (register == Mailbox.SAMPLE):
            return f"a read of {name} was {'refused' if access.refused else 'not refused'}"
        if register == Mailbox.RESULT and data:
            return self._take_code(data)
        permitted = {int(register == Mailbox.INTERRUPT and self._enabled)}
        if register == Mailbox.MAILBOX:
            permitted = self._statuses()
        elif register == Mailbox.RESULT and self._answered and not self._codes:
            return "result gave no code while an answer waits"
        if data not in permitted:
            return f"read of {name}: expected one of {permitted}, actual {data}"
        if register == Mailbox.MAILBOX:
            self._answered = bool(data & ANSWERED)
            if data & ACCEPTING:
                self._granted = self._reserved = True
            self.reached["mailbox.answered_without_interrupt"] += self._answered and not self._enabled
        self.reached["mailbox.no_code_yet"] += register == Mailbox.RESULT
        self.reached["mailbox.refused.read_sample"] += access.refused
        return None

    def _statuses(self) -> set[int]:
        if self._answered:
            return {CLAIMED | ANSWERED}
        statuses = {CLAIMED * self._claimed | ACCEPTING * accepting for accepting in self._accepting}
        if self._owed:  # `answered` follows the first code by a clock, and the interrupt would have shown it
            statuses |= {CLAIMED} if self._enabled else {CLAIMED, CLAIMED | ANSWERED}
        return statuses

    def _take_code(self, word: int) -> str | None:
        if word & ~(LAST | 0xFFFF) != VALID or not self._owed:
            return f"read of result: {word:#x} is not a code, or none is due"
        self._answered, self._codes = not word & LAST, 0 if word & LAST else self._codes + 1
        if word & LAST and self._whole:
            contents = read_packet(self._shape, self._beats)
            kind = "rejection" if contents.fault else "inference" if contents.targets is None else "learning"
            self.reached[f"mailbox.{self._bus}.{'sequence.' * self._shape.frames}{kind}"] += 1
            self._release()
        elif word & LAST:
            self._answers += 1
            self.reached[f"mailbox.{self._bus}.sequence.running_answer"] += 1
        return None

    def _write(self, access: events.MailboxAccessed, word: int) -> str | None:
        register = access.register
        reasons = {"strobes": access.strobes != 0xF, "write_result": register == Mailbox.RESULT}
        if register == Mailbox.SAMPLE:
            reasons |= {
                "unclaimed": not self._claimed,
                "streams_have_it": self._streams_have_it,
                "packet_is_whole": self._whole,
                "running_answer": self._owed,
            }
        reason = next((name for name, holds in reasons.items() if holds), None)
        may_be_early = register == Mailbox.SAMPLE and not self._granted
        if access.refused != bool(reason) and not (access.refused and may_be_early):
            what = f"taken in spite of {reason}" if reason else "refused"
            return f"a write to {register.name.lower()} was {what}"
        if access.refused:
            self.reached[f"mailbox.refused.{reason}"] += bool(reason)
        elif register == Mailbox.MAILBOX:
            self._claimed |= bool(word & CLAIMED)
        elif register == Mailbox.INTERRUPT:
            self._enabled = bool(word & 1)
        else:
            self._beats.append(word & 0xFFFF)
            self._whole, self._granted, self._reserved = bool(word & LAST), True, True
        return None

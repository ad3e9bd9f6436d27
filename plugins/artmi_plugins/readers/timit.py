"""The label files of TIMIT and of USC-TIMIT."""

import numpy as np

from artmi_engine import Contents, DataError, File, Reader, Tier, option
from artmi_plugins.readers.lab import Lab
from artmi_plugins.readers.words import collapse_reversed_pauses, word_tier


class Timit(Reader):
    """TIMIT `.phn` and `.wrd` files: start, end and label, in audio samples."""

    name = "timit"
    role = "labels"
    suffixes = (".phn", ".wrd")

    rate: float = option(16_000.0, "The rate that the samples count at", gt=0)

    def recognises(self, head: File) -> bool:
        return head.path.name.casefold().endswith(self.suffixes) and Lab.has_times(head)

    def read(self, file: File) -> Contents:
        counted = Lab(rate=self.rate).read(file)
        samples = counted.tiers[0].ends * self.rate
        if not np.allclose(samples, samples.round(), rtol=1e-12, atol=0):
            raise DataError("its times are not whole samples; for seconds, use --reader lab")
        return Contents(tiers=counted.tiers, notes=counted.notes, audio_rate=self.rate)


class Trans(Reader):
    """USC-TIMIT `.trans` files: start, end, phone, word and sentence. No real one was available."""

    name = "trans"
    role = "labels"
    suffixes = (".trans",)

    def recognises(self, head: File) -> bool:
        return head.path.name.casefold().endswith(self.suffixes) and Lab.has_times(head)

    def read(self, file: File) -> Contents:
        times, phones, words = [], [], []
        for number, line in enumerate(file.text.split("\n"), 1):
            try:
                start, end, phone, word = line.split(",", 4)[:4]
                if phone.strip().isdecimal():
                    raise ValueError("decimal commas moved a time's digits among the phones")
                times += [float(start), float(end)]
            except ValueError as error:
                if line.replace(",", "").strip():
                    raise DataError(
                        f"line {number} is not 'start,end,phone,word,...'; correct it"
                    ) from error
            else:
                phones.append(phone.strip())
                words.append(word.strip())
        starts, ends = np.reshape(times, (-1, 2)).T
        ends, notes = collapse_reversed_pauses(starts, ends, phones)
        return Contents(
            tiers=[
                Tier.of_columns("phones", starts, ends, phones),
                word_tier("words", starts, ends, phones, words),
            ],
            notes=notes,
        )

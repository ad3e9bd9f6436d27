"""The result of `cluster` in tables, figures and words."""

from collections.abc import Iterator

from artmi_engine.arrays import Row
from artmi_engine.errors import counted
from artmi_engine.report.blocks import GAP, Block, Plot, crossed, plain, remarks, table
from artmi_engine.report.phrases import listed, number, ranged
from artmi_engine.report.presenter import MOST_LABELS, Presenter, Sketch
from artmi_engine.report.prose import on_saved_model, records_of, used, view_title

SCORES = ("purity", "purity_sd", "chance", "ami", "ami_chance", "ari", "ari_chance")


class ClusterPresenter(Presenter):
    title = "Clusters"
    usual_folder = "artmi-clusters"

    def blocks(self, *, in_full: bool = False) -> Iterator[Block]:
        result, by_phone = self.result, in_full or self.options.get("by_phone")
        for speaker in self.speakers:
            own = result.about(speaker)
            first = own["results"][0]
            heading = f"Speaker {speaker}: {counted(first['clusters'], 'cluster')}"
            if first["purity"] is None:
                yield plain(f"{heading}, and no labels to score them by", "bold")
            else:
                yield plain(f"{heading} for {first['phones']} phones", "bold")
                samples = counted(first["samples"], "sample")
                yield plain(f"{samples} of {first['frames_per_phone']} frames a phone")
            yield from (GAP, _summary(own["results"]), GAP)
            if groups := {(_title(r), r["group"]): _found(r) for r in own.get("group_scores", ())}:
                yield from (crossed("Stream", groups, "Precision / recall by group"), GAP)
            phones = {(r["phone"], _title(r)): _found(r) for r in own.get("phone_scores", ())}
            if by_phone and phones:
                caption = "Precision / recall (samples with no cluster)"
                yield from (crossed("Phone", phones, caption, folded=True), GAP)
            yield from self.frames_used(speaker)
        notes = [f"Quantizer {result.rows[0]['quantizer']}.", *result.provenance["method_notes"]]
        if any(row["purity"] is not None for row in result.rows):
            notes.append("Chance: the score of frames taken from where their labels do not belong.")
            notes.append("Unclaimed: the phones that won no cluster, on average.")
        yield from remarks(*notes, *on_saved_model(self.options))

    def findings(self, speaker: str) -> Iterator[str]:
        first, *_ = rows = self.result.about(speaker)["results"]
        if first["purity"] is None:
            found = listed(f"{row['segments']:,} from {view_title(row, rows)}" for row in rows)
            yield f"There are no labels. Segments found with {first['clusters']} clusters: {found}."
            return
        shares = listed(
            f"{row['purity']:.0%} for {view_title(row, rows)} (chance {row['chance']:.0%})"
            for row in sorted(rows, key=lambda row: -row["purity"])
        )
        yield (
            f"Frames of {first['phones']} phones were clustered without their labels. "
            f"The share that has its cluster's majority phone is {shares}."
        )

    def figures(self, speaker: str, sketch: Sketch) -> Iterator[Plot]:
        from artmi_engine.report.figures.bars import Bar, ranked_bars
        from artmi_engine.report.figures.clusters import side_by_side

        own = self.result.about(speaker)
        if not (rows := [row for row in own["results"] if row["purity"] is not None]):
            return
        bars = [Bar(view_title(r, rows), r["purity"], None, None, r["chance"]) for r in rows]
        caption = "Purity: the share of frames that have their cluster's majority phone."
        yield Plot("purity", caption, ranked_bars(bars, "Purity", ".3f", "Chance"))
        phones = list(dict.fromkeys(row["phone"] for row in own["phone_scores"]))
        for title in [bar.name for bar in bars] if len(phones) <= MOST_LABELS else []:
            counts = [row for row in own["cluster_counts"] if view_title(row, rows) == title]
            yield Plot(
                f"clusters-{title}",
                f"Clusters of {title}: frames of each phone, summed over the samples. The "
                f"tallest bar is {max(row['count'] for row in counts):,}; orange marks the "
                "cluster's own phone.",
                side_by_side(counts, phones),
            )

    def steps(self) -> Iterator[str]:
        result = self.result
        if scored := [row for row in result.rows if row["purity"] is not None]:
            samples, size, phones = (
                ranged(row[key] for row in scored)
                for key in ("samples", "frames_per_phone", "phones")
            )
            yield f"We drew {samples} samples with {size} frames of each of {phones} phones."
        streams = [held for record in records_of(result) for held in record["streams"].values()]
        if any("audio" in held["channels"] and held["channels"][1:] for held in streams):
            weight = "at equal total variance" if self.options["equal_weight"] else "unweighted"
            if (times := self.options.get("audio_weight", 1)) != 1:
                weight = f"with {times:g} times the total variance for the audio"
            yield f"Articulation and audio were joined {weight}."
        quantizers = " or ".join(used(result, "quantizer"))
        yield f"Following Duran et al., frames were clustered without labels by {quantizers}."
        if scored:
            yield (
                "Purity is the share of frames with their cluster's majority phone, averaged "
                "over the samples; chance is the purity of frames taken from where their labels do "
                "not belong."
            )


def _summary(rows: list[Row]) -> Block:
    forms = dict.fromkeys(SCORES, ".3f") | {"phones_without_cluster": ".1f", "segments": ",.0f"}
    lines = (
        [row["stream"], row["representation"], *(number(row.get(k), f) for k, f in forms.items())]
        for row in rows
    )
    scores = ["Purity", "SD", "Chance", "AMI", "Chance", "ARI", "Chance"]
    headings = ["Stream", "Representation", *scores, "Unclaimed", "Segments"]
    return table(headings, lines, text_columns=2)


def _title(row: Row) -> str:
    return f"{row['stream']} {row['representation']}"


def _found(row: Row) -> str:
    without = f" ({row['won_no_cluster']})" if "won_no_cluster" in row else ""
    return f"{number(row['precision']) or '-'} / {number(row['recall'])}{without}"

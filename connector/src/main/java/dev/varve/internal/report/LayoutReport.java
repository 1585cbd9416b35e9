package dev.varve.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.maintenance.DueMaintenance;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A page that shows how the main branch of one version is laid out. It needs no script and no other file. */
public final class LayoutReport {
    /** The start of every report. {@link ReportFile} overwrites only a file that starts with it. */
    static final String SIGNATURE = "<!DOCTYPE html>\n<!-- Varve layout report -->\n";

    private static final int LISTED_PARTITIONS = 25;
    private static final int LISTED_GAPS = 25;
    private static final int LONGEST_NAME = 160;

    private final TableVersion version;
    private final Instant now;
    private final DueMaintenance work;
    private final List<FragmentFinding> findings;
    private final List<PartitionGap> gaps;

    /** The numbers at the top of the page. All but the last count fragments. */
    public record Counts(
            long fragments,
            long late,
            long uncertified,
            long overlapping,
            long withDeletions,
            long withOverlays,
            long due,
            long missingPartitions) {}

    /** Reads metadata only. {@code now} decides what {@code maintain} would find due. */
    public LayoutReport(TableStore store, TableVersion version, Instant now) {
        this.version = version;
        this.now = now;
        work = DueMaintenance.of(store, version, now);
        FragmentListing listing = FragmentListing.of(store, version.main(), ScanScope.ALL);
        findings = FragmentSurvey.of(version.structure(), listing.fragments(), work);
        gaps = PartitionGap.in(version.definition(), listing);
    }

    public Counts counts() {
        return new Counts(
                findings.size(),
                count(FragmentTrait.LATE),
                count(FragmentTrait.UNCERTIFIED),
                count(FragmentTrait.OVERLAPPING),
                count(FragmentTrait.DELETIONS),
                count(FragmentTrait.OVERLAYS),
                count(FragmentTrait.DUE),
                missingPartitions());
    }

    public String html(String tableName, Function<FragmentPlacement, String> partitionName) {
        Function<FragmentPlacement, String> shortName = partitionName.andThen(LayoutReport::shortened);
        Collection<List<FragmentFinding>> partitions = findings.stream()
                .collect(Collectors.groupingBy(
                        finding -> finding.live().placement().partitionOnly(), LinkedHashMap::new, Collectors.toList()))
                .values();
        Markup out = new Markup(SIGNATURE + head());
        out.element("title", "Layout of " + tableName)
                .open("body")
                .element("h1", tableName)
                .element("p", summary(partitions.size()), "class", "quiet");
        if (findings.isEmpty()) {
            out.element("p", "The table has no rows, so there is nothing to draw.", "class", "nothing");
        } else {
            writeCounts(out);
            new TimePlot(out, version.structure(), findings, shortName).draw(gaps);
        }
        out.open("div", "class", "pair");
        writeMaintenance(out);
        writeMissingPartitions(out);
        out.close();
        writeWorstPartitions(out, partitions, shortName);
        return out.close().toString();
    }

    private String summary(int partitions) {
        TableStructure structure = version.structure();
        String order = structure.sortOrder().fields().stream()
                .map(id -> structure.schema().field(id).name())
                .collect(Collectors.joining(", "));
        return String.join(
                " · ",
                "Version " + version.version(),
                DisplayText.count(FragmentFinding.rows(findings), "row"),
                DisplayText.bytes(FragmentFinding.bytes(findings)),
                DisplayText.count(partitions, "partition"),
                order.isEmpty() ? "no sort order" : "sorted by " + order,
                "reported " + DisplayText.time(now.getEpochSecond() * 1e6) + " UTC");
    }

    /**
     * Writes the counts at the top. They serve as the legend, and as radio buttons: when one is selected, the style
     * sheet dims the marks without that trait.
     */
    private void writeCounts(Markup out) {
        out.open("div", "class", "picks");
        out.open("label", "class", "pick").single("input", "type", "radio", "name", "pick", "id", "all", "checked", "");
        out.element("b", DisplayText.number(findings.size()))
                .element("span", "Fragments")
                .close();
        for (FragmentTrait trait : FragmentTrait.values()) {
            out.open("label", "class", "pick " + trait.style(), "title", trait.meaning())
                    .single("input", "type", "radio", "name", "pick", "id", trait.style());
            out.element("b", DisplayText.number(count(trait)))
                    .element("span", trait.label())
                    .close();
        }
        out.open("a", "class", "pick missing", "href", "#missing")
                .element("b", DisplayText.number(missingPartitions()))
                .element("span", "Missing partitions")
                .close();
        out.close();
    }

    private void writeMaintenance(Markup out) {
        out.open("section").element("h2", "What maintain would do");
        writeTable(
                out,
                List.of("Step", "Concerns", "Size"),
                work.steps().stream()
                        .map(step -> List.of(
                                step.action(),
                                DisplayText.count(step.count(), step.unit().replaceFirst("s$", "")),
                                step.bytes() == null ? "" : DisplayText.bytes(step.bytes())))
                        .toList(),
                "Nothing is due.");
        out.element("p", "Stale exports and orphan files are not looked for here.", "class", "quiet")
                .close();
    }

    private void writeMissingPartitions(Markup out) {
        out.open("section", "id", "missing").element("h2", "Missing partitions");
        writeTable(
                out,
                List.of("Window", "Partitions"),
                gaps.subList(Math.max(0, gaps.size() - LISTED_GAPS), gaps.size()).stream()
                        .map(gap -> List.of(shortened(gap.window()), DisplayText.number(gap.partitions())))
                        .toList(),
                "None is known to be missing.");
        writeOmittedCount(out, gaps.size() - LISTED_GAPS, "earlier window");
        out.close();
    }

    private static void writeWorstPartitions(
            Markup out, Collection<List<FragmentFinding>> partitions, Function<FragmentPlacement, String> name) {
        List<List<FragmentFinding>> troubled = partitions.stream()
                .filter(partition -> traitCount(partition) > 0)
                .sorted(Comparator.comparingLong(LayoutReport::traitCount).reversed())
                .toList();
        if (troubled.isEmpty()) {
            return;
        }
        out.open("section").element("h2", "Partitions with the most findings");
        writeTable(
                out,
                Stream.concat(
                                Stream.of("Partition", "Fragments", "Rows", "Size"),
                                Arrays.stream(FragmentTrait.values()).map(FragmentTrait::label))
                        .toList(),
                troubled.stream()
                        .limit(LISTED_PARTITIONS)
                        .map(partition -> row(partition, name))
                        .toList(),
                "");
        writeOmittedCount(out, troubled.size() - LISTED_PARTITIONS, "more partition");
        out.close();
    }

    private static List<String> row(List<FragmentFinding> partition, Function<FragmentPlacement, String> name) {
        FragmentPlacement placement = partition.get(0).live().placement();
        return Stream.concat(
                        Stream.of(
                                placement.partition().isEmpty() ? "(unpartitioned)" : name.apply(placement),
                                DisplayText.number(partition.size()),
                                DisplayText.number(FragmentFinding.rows(partition)),
                                DisplayText.bytes(FragmentFinding.bytes(partition))),
                        Arrays.stream(FragmentTrait.values())
                                .map(trait -> FragmentFinding.count(partition, trait))
                                .map(count -> count == 0 ? "" : DisplayText.number(count)))
                .toList();
    }

    private static void writeTable(Markup out, List<String> headings, List<List<String>> rows, String ifNone) {
        if (rows.isEmpty()) {
            out.element("p", ifNone);
            return;
        }
        out.open("table").open("tr");
        headings.forEach(heading -> out.element("th", heading));
        out.close();
        for (List<String> row : rows) {
            out.open("tr");
            row.forEach(cell -> out.element("td", cell));
            out.close();
        }
        out.close();
    }

    private static void writeOmittedCount(Markup out, int count, String noun) {
        if (count > 0) {
            out.element("p", "And " + DisplayText.count(count, noun) + ".", "class", "quiet");
        }
    }

    private static long traitCount(List<FragmentFinding> partition) {
        return partition.stream().mapToLong(finding -> finding.traits().size()).sum();
    }

    private long count(FragmentTrait trait) {
        return FragmentFinding.count(findings, trait);
    }

    private long missingPartitions() {
        return gaps.stream().mapToLong(PartitionGap::partitions).sum();
    }

    private static String shortened(String name) {
        return name.codePointCount(0, name.length()) <= LONGEST_NAME
                ? name
                : name.substring(0, name.offsetByCodePoints(0, LONGEST_NAME)) + "…";
    }

    private static String head() {
        try (InputStream in = requireNonNull(LayoutReport.class.getResourceAsStream("head.html"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

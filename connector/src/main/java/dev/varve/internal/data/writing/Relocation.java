package dev.varve.internal.data.writing;

import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.types.Value;
import java.io.IOException;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The task of writing changes to a compacted fragment again, as changes to the compaction's outputs. It serves both
 * orders: a statement that commits after a compaction, and a compaction that commits after a statement.
 *
 * @param source the fragment without the changes. The outputs must hold all its live rows.
 * @param files the changes
 * @param rows what else the statement did to the source's rows
 */
public record Relocation(Fragment source, FragmentFiles files, Rows rows, List<Fragment> outputs)
        implements Serializable {
    /**
     * Positions that a statement matched, and those that it moved to another fragment.
     *
     * @param deletesAll whether it deletes every row, which takes no file
     */
    public record Rows(RoaringBitmap touched, RoaringBitmap moved, boolean deletesAll) implements Serializable {
        public static Rows none(boolean deletesAll) {
            return new Rows(new RoaringBitmap(), new RoaringBitmap(), deletesAll);
        }
    }

    /** The changes to one output. Its files have the data versions of those that they were made from. */
    public record Result(FragmentChange change, Rows rows) implements Serializable {}

    /** Whether a compaction may have put rows of one fragment into another. */
    public static boolean mayHaveMoved(FragmentPlacement from, FragmentPlacement to) {
        return from.specId() != to.specId() || Value.compareKeys(from.partition(), to.partition()) == 0;
    }

    public List<Result> run(ReadContext context, StartedFiles started) throws IOException {
        try (OpenFragment open = new OpenFragment(context, source);
                OpenFragment changes = new OpenFragment(context, source.with(files))) {
            RoaringBitmap live = open.live();
            RoaringBitmap deleted = rows.deletesAll() ? live : changes.deleted();
            RoaringBitmap touched = RoaringBitmap.and(rows.deletesAll() ? live : rows.touched(), live);
            Map<FragmentFiles, RoaringBitmap> cellsOfFile = new LinkedHashMap<>();
            files.data().forEach(file -> cellsOfFile.put(new FragmentFiles(List.of(file), List.of(), List.of()), live));
            files.overlays()
                    .forEach(overlay -> cellsOfFile.put(
                            new FragmentFiles(List.of(), List.of(overlay), List.of()),
                            RoaringBitmap.and(changes.coverage(overlay), live)));

            RoaringBitmap all = RoaringBitmap.or(deleted, touched, rows.moved());
            cellsOfFile.values().forEach(all::or);
            RowLocations locations = new RowLocations(context, open, all, outputs);

            RelocatedOverlays overlays = new RelocatedOverlays(context, started, locations);
            for (Map.Entry<FragmentFiles, RoaringBitmap> file : cellsOfFile.entrySet()) {
                overlays.write(source.with(file.getKey()), file.getValue());
            }
            Map<Integer, RoaringBitmap> newDeleted = locations.of(deleted);
            Map<Integer, RoaringBitmap> newTouched = locations.of(RoaringBitmap.or(touched, deleted));
            Map<Integer, RoaringBitmap> newMoved = locations.of(rows.moved());
            return locations.of(all).keySet().stream()
                    .sorted()
                    .map(i -> new Result(
                            new FragmentChange(
                                    outputs.get(i).id(),
                                    new FragmentFiles(
                                            List.of(),
                                            overlays.of(i),
                                            Stream.ofNullable(newDeleted.get(i))
                                                    .map(started::deletions)
                                                    .toList()),
                                    overlays.statsOf(i)),
                            new Rows(
                                    newTouched.getOrDefault(i, new RoaringBitmap()),
                                    newMoved.getOrDefault(i, new RoaringBitmap()),
                                    false)))
                    .toList();
        }
    }
}

package dev.varve.internal.spark.exports;

import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Brings the export of one fragment up to date, on an executor.
 *
 * <p>An export shows each live row of the fragment exactly once: from the table's own file if that still has the row's
 * values, and otherwise from a copy. Delete files hide all other rows of those files. A refresh hides the rows that have
 * become wrong, and writes one new copy of the rows that are then missing. It compares the export's files with the
 * fragment as it is now, so it does not matter which commits or rollbacks lie in between.
 */
final class FragmentRefresh {
    /**
     * What the export must do with a fragment's files.
     *
     * @param kept the paths of the data files and delete files that stay. All others of this fragment must go.
     * @param referenced a file of the table to add
     * @param deletes the new delete files, which have no partition yet
     */
    record Result(
            long fragmentId,
            Set<String> kept,
            @Nullable DataFile referenced,
            ExportedCopies.@Nullable Copy copy,
            List<DeleteFile> deletes)
            implements Serializable {}

    /**
     * A data file that the export could use.
     *
     * @param positions the positions in the fragment of the rows that it would supply
     * @param unwanted the numbers of its other rows
     */
    private record Candidate(
            String path, RoaringBitmap positions, RoaringBitmap unwanted, PositionDeletes.Hidden hidden) {
        /** Whether hiding the rows that have become wrong is no more work than copying the rest. */
        boolean isWorthUsing() {
            return !positions.isEmpty()
                    && positions.getCardinality() >= RoaringBitmap.andNotCardinality(unwanted, hidden.rows());
        }
    }

    private final ReadContext source;
    private final OpenFragment open;
    private final Fragment fragment;
    private final ExportedCopies copies;
    private final PositionDeletes deletes;
    private final RoaringBitmap live;

    /** The positions of the live rows that no file supplies so far. */
    private final RoaringBitmap missing;

    private final Set<String> kept = new HashSet<>();
    private final List<DeleteFile> newDeletes = new ArrayList<>();

    FragmentRefresh(ReadContext source, OpenFragment open, ExportedCopies copies, PositionDeletes deletes) {
        this.source = source;
        this.open = open;
        this.copies = copies;
        this.deletes = deletes;
        fragment = open.fragment();
        live = RoaringBitmap.flip(open.deleted(), 0L, fragment.rows());
        missing = live.clone();
    }

    /** {@code present} are the files that the export has for this fragment. */
    Result run(long contentVersion, List<ExportedFile> present) throws IOException {
        DataFile referenced = useTablesFile(present);
        useCopies(contentVersion, present.stream().filter(ExportedFile::isCopy).toList());
        return new Result(
                fragment.id(), kept, referenced, missing.isEmpty() ? null : copies.write(open, missing), newDeletes);
    }

    /** Takes as many rows as possible from a file of the table. Returns the file if it has to be added to the export. */
    private @Nullable DataFile useTablesFile(List<ExportedFile> present) throws IOException {
        Map<String, ExportedFile> byPath = present.stream().collect(Collectors.toMap(ExportedFile::path, each -> each));
        DataFile file = InPlaceFiles.choose(source, fragment, each -> byPath.containsKey(path(each)))
                .orElse(null);
        if (file == null) {
            return null;
        }
        RoaringBitmap current = InPlaceFiles.currentRows(open, source.schema(), file, live);
        RoaringBitmap unwanted = RoaringBitmap.flip(current, 0L, fragment.rows());
        ExportedFile exported = byPath.get(path(file));
        PositionDeletes.Hidden hidden = exported == null ? PositionDeletes.Hidden.nothing() : deletes.read(exported);
        // Iceberg cannot show a hidden row again, as a rollback may require. The file is then removed and added anew.
        boolean stays = exported != null && unwanted.contains(hidden.rows());
        Candidate candidate = new Candidate(path(file), current, unwanted, hidden);
        if (!candidate.isWorthUsing()) {
            return null;
        }
        missing.andNot(current);
        if (stays) {
            keep(candidate);
            return null;
        }
        hide(new Candidate(path(file), current, unwanted, PositionDeletes.Hidden.nothing()));
        return file;
    }

    /** Takes rows from the earlier copies, except from those that are better merged into the new copy. */
    private void useCopies(long contentVersion, List<ExportedFile> present) throws IOException {
        if (present.isEmpty() || missing.isEmpty()) {
            return;
        }
        RowVersions versions = RowVersions.of(open, missing);
        List<Candidate> usable = new ArrayList<>();
        for (ExportedFile file : present) {
            Candidate candidate = examine(file, contentVersion, versions);
            if (candidate.isWorthUsing()) {
                usable.add(candidate);
                missing.andNot(candidate.positions());
            }
        }
        Set<String> merged = new HashSet<>();
        for (Candidate small :
                SmallFiles.toMerge(usable, each -> each.positions().getCardinality(), missing.getCardinality())) {
            missing.or(small.positions());
            merged.add(small.path());
        }
        for (Candidate candidate : usable) {
            if (!merged.contains(candidate.path())) {
                keep(candidate);
            }
        }
    }

    /** Finds the rows of a copy that are missing, are not hidden, and have not been updated since they were copied. */
    private Candidate examine(ExportedFile file, long contentVersion, RowVersions versions) throws IOException {
        PositionDeletes.Hidden hidden = deletes.read(file);
        RoaringBitmap positions = new RoaringBitmap();
        RoaringBitmap wanted = new RoaringBitmap();
        ExportedCopies.RowVisitor visitor = (row, position, version) -> {
            if (versions.has(position, version)
                    && missing.contains(position)
                    && !hidden.rows().contains(row)) {
                positions.add(position);
                wanted.add(row);
            }
        };
        OptionalLong wholeAt = WrittenFileName.parse(file.path()).orElseThrow().contentVersion();
        if (wholeAt.isEmpty()) {
            copies.visit(file.path(), visitor);
        } else if (wholeAt.getAsLong() == contentVersion && file.deletes().isEmpty() && missing.equals(live)) {
            positions.or(live);
            wanted.add(0L, live.getCardinality());
        }
        return new Candidate(
                file.path(),
                positions,
                RoaringBitmap.flip(wanted, 0L, file.data().recordCount()),
                hidden);
    }

    private void keep(Candidate candidate) throws IOException {
        kept.add(candidate.path());
        hide(candidate);
    }

    private void hide(Candidate candidate) throws IOException {
        PositionDeletes.Update update =
                deletes.hide(fragment.id(), candidate.path(), candidate.hidden(), candidate.unwanted());
        kept.addAll(update.kept());
        Optional.ofNullable(update.added()).ifPresent(newDeletes::add);
    }

    private String path(DataFile file) {
        return source.files().paths().resolve(file).toString();
    }
}

package dev.varve.internal.scan;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.types.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a scan is to read.
 *
 * @param fragments already pruned
 * @param required what the reader must apply exactly
 * @param advisory what Spark tests again
 */
public record ScanInput(
        TableStructure layout,
        Schema schema,
        List<LiveFragment> fragments,
        Filter required,
        Filter advisory,
        TaskSizing sizing) {
    public ScanInput {
        fragments = List.copyOf(fragments);
    }

    /** One whole piece for each fragment that may hold a wanted row, by ascending id. */
    List<Piece> pieces() {
        FragmentPruner exact = new FragmentPruner(layout, schema, required);
        FragmentPruner loose = new FragmentPruner(layout, schema, advisory);
        List<Piece> pieces = new ArrayList<>(fragments.size());
        for (LiveFragment live : fragments) {
            Fragment fragment = live.fragment();
            Filter must = exact.residual(live);
            Filter may = loose.residual(live);
            if (fragment.liveRows() > 0 && !must.isNone() && !may.isNone()) {
                Set<Integer> withoutNan = must.isAll() && may.isAll()
                        ? Set.of()
                        : Stream.concat(exact.withoutNan(live, must), loose.withoutNan(live, may))
                                .collect(Collectors.toUnmodifiableSet());
                Split split = new Split(fragment, 0, fragment.rows(), must, may, withoutNan);
                long weight = Math.max(1, fragment.files().valueBytes()) + sizing.openCostBytes();
                pieces.add(new Piece(live, split, weight, null));
            }
        }
        pieces.sort(Comparator.comparingLong(Piece::id));
        return pieces;
    }

    FieldBounds field(int fieldId) {
        return new FieldBounds(layout, schema, fieldId);
    }

    /** Columns as a message shows them: {@code (device, ts)}. */
    String names(List<Integer> fieldIds) {
        return fieldIds.stream().map(id -> field(id).field().name()).collect(Collectors.joining(", ", "(", ")"));
    }
}

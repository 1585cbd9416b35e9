package dev.varve.internal.commit.schema;

import dev.varve.VarveException;
import dev.varve.internal.config.ColumnNames;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.TypeNames;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Partition terms that are resolved to their columns. The partition fields have no valid ids until {@link #withIds}
 * assigns them.
 */
record BoundPartitionTerms(List<PartitionField> fields) {
    static BoundPartitionTerms resolve(List<Field> columns, List<PartitionTerm> terms) {
        List<PartitionField> fields = new ArrayList<>();
        for (PartitionTerm term : terms) {
            Field source = ColumnNames.find(columns, term.column(), "The partitioning " + term);
            checkFit(term, source.type());
            int buckets = term.kind() == PartitionField.Kind.BUCKET ? term.buckets() : 0;
            PartitionField field = new PartitionField(0, source.id(), term.kind(), buckets);
            if (fields.stream().anyMatch(earlier -> repeats(field, earlier))) {
                throw refusal(term, "an earlier term divides that column in the same way", "Keep one of the two.");
            }
            fields.add(field);
        }
        return new BoundPartitionTerms(fields);
    }

    /** The source of the first time field. */
    @Nullable
    Integer timeSource() {
        return fields.stream()
                .filter(field -> field.kind().isTime())
                .map(PartitionField::sourceId)
                .findFirst()
                .orElse(null);
    }

    boolean uses(int sourceId) {
        return fields.stream().anyMatch(field -> field.sourceId() == sourceId);
    }

    /** Assigns ids to the fields. A field that an earlier spec also has keeps the id that it had there. */
    List<PartitionField> withIds(List<PartitionSpec> earlier, int lastId) {
        List<PartitionField> numbered = new ArrayList<>();
        int fresh = lastId + 1;
        for (PartitionField field : fields) {
            PartitionField next = earlier.stream()
                    .flatMap(spec -> spec.fields().stream())
                    .filter(known -> known.equals(withId(field, known.id())))
                    .findFirst()
                    .orElse(withId(field, fresh));
            fresh = Math.max(fresh, next.id() + 1);
            numbered.add(next);
        }
        return numbered;
    }

    private static PartitionField withId(PartitionField field, int id) {
        return new PartitionField(id, field.sourceId(), field.kind(), field.buckets());
    }

    private static boolean repeats(PartitionField a, PartitionField b) {
        return a.sourceId() == b.sourceId()
                && (a.kind() == b.kind() || (a.kind().isTime() && b.kind().isTime()));
    }

    private static void checkFit(PartitionTerm term, Type type) {
        String cause = "the column is of type " + TypeNames.of(type);
        if (term.kind().isTime() && !type.isTime()) {
            throw refusal(term, cause, "Use a DATE, TIMESTAMP or TIMESTAMP_NTZ column.");
        }
        if (term.kind() == PartitionField.Kind.HOURS && type.kind() == Type.Kind.DATE) {
            throw refusal(term, cause + ", which has no hours", "Use days, months or years.");
        }
        if (!type.isOrdered()) {
            throw refusal(term, cause, TypeNames.USE_AN_ORDERED_TYPE);
        }
        if (term.kind() == PartitionField.Kind.BUCKET) {
            if (type.isFloating() || type.kind() == Type.Kind.BOOLEAN) {
                throw refusal(term, cause, "Bucket an integer, decimal, time, string or binary column.");
            }
            if (term.buckets() < 1) {
                throw refusal(term, "there would be no bucket", "Ask for 1 or more.");
            }
        }
    }

    private static VarveException refusal(PartitionTerm term, String cause, String remedy) {
        return VarveException.of(
                "VARVE_INVALID_PARTITIONING", "Cannot partition by " + term + ": " + cause + ".", remedy);
    }
}

package dev.varve.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.config.ColumnPosition;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FeaturesTest {
    @TempDir
    Path folder;

    @Test
    void nanosecondsAreAnnouncedFromTheFirstWriteOnAndStay() {
        TestTable table = TestTable.at(folder).create(1);
        Type list = Type.nested(Type.Kind.LIST, List.of(Field.optional(0, "element", time(7))));
        addColumn(table, list);
        assertThat(table.commit(new RewriteManifests(false)).readerFeatures()).isEmpty();

        assertThat(table.append(2).readerFeatures()).containsExactly("time-nanoseconds");

        table.commit(table.alter(editor -> editor.dropColumn(List.of("at"), false)));
        table.append(3);
        assertThat(table.latest().readerFeatures()).containsExactly("time-nanoseconds");
        assertThat(table.latest().writerFeatures()).isEmpty();
    }

    @Test
    void compactionAnnouncesNanosecondsToo() {
        TestTable table = TestTable.at(folder).create(1, 1);
        addColumn(table, time(9));
        assertThat(table.commit(table.compact(1)).readerFeatures()).containsExactly("time-nanoseconds");
    }

    @Test
    void microsecondsNeedNoFeature() {
        TestTable table = TestTable.at(folder).create(1);
        addColumn(table, time(6));
        assertThat(table.append(2).readerFeatures()).isEmpty();
    }

    private static void addColumn(TestTable table, Type type) {
        table.commit(table.alter(
                editor -> editor.addColumn(List.of(), Field.optional(0, "at", type), new ColumnPosition.Last())));
    }

    private static Type time(int digits) {
        return new Type(Type.Kind.TIME, digits, 0, null, List.of());
    }
}

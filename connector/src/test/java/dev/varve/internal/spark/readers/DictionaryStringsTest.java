package dev.varve.internal.spark.readers;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import org.apache.spark.sql.execution.vectorized.Dictionary;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.api.Test;

class DictionaryStringsTest {
    private static final int ROWS = 10;

    /** The entry with each id is that id as text. The last row is NULL. */
    private static ColumnVector vector(int... ids) {
        WritableColumnVector vector = new OnHeapColumnVector(ROWS, DataTypes.StringType);
        vector.reserveDictionaryIds(ROWS).putInts(0, ids.length, ids, 0);
        vector.putNull(ROWS - 1);
        vector.setDictionary((Dictionary) Proxy.newProxyInstance(
                Dictionary.class.getClassLoader(),
                new Class<?>[] {Dictionary.class},
                (self, method, arguments) -> arguments[0].toString().getBytes(StandardCharsets.UTF_8)));
        return DictionaryStrings.within(new ColumnarBatch(new ColumnVector[] {vector}, ROWS))
                .column(0);
    }

    @Test
    void rowsWithOneEntryShareAString() {
        ColumnVector strings = vector(3, 5000, 3);

        assertThat(strings.getUTF8String(0)).hasToString("3").isSameAs(strings.getUTF8String(2));
        assertThat(strings.getUTF8String(1)).hasToString("5000");
        assertThat(strings.getUTF8String(ROWS - 1)).isNull();
    }

    @Test
    void changingTheBytesOfOneRowLeavesTheOthers() {
        ColumnVector strings = vector(3, 3);

        strings.getUTF8String(0).getBytes()[0] = 'x';

        assertThat(strings.getUTF8String(1)).hasToString("3");
    }
}

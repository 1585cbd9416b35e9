package dev.varve.internal.spark.catalyst;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/**
 * Carries a value between the driver and a task in Java's serialization. Spark sends results and broadcasts through the
 * session's serializer. That may be Kryo, which cannot serialize records.
 */
public final class JavaSerialized<T> implements WriterCommitMessage {
    private static final long serialVersionUID = 1L;
    private static final ClassTag<Object> ANY = scala.reflect.ClassTag$.MODULE$.Object();

    private final byte[] bytes;
    private transient @Nullable T value;

    public JavaSerialized(T value) {
        ByteBuffer buffer = SparkEnv.get().closureSerializer().newInstance().serialize(value, ANY);
        bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
    }

    /** Unpacks the commit messages of a write's tasks. A task that failed has no message. */
    public static <T> Stream<T> messages(@Nullable WriterCommitMessage[] messages, Class<T> type) {
        return Arrays.stream(messages)
                .flatMap(message -> message instanceof JavaSerialized<?> packed
                        ? Stream.of(type.cast(packed.get()))
                        : Stream.empty());
    }

    @SuppressWarnings("unchecked")
    public synchronized T get() {
        if (value == null) {
            value = (T) SparkEnv.get()
                    .closureSerializer()
                    .newInstance()
                    .deserialize(ByteBuffer.wrap(bytes), JavaSerialized.class.getClassLoader(), ANY);
        }
        return value;
    }
}

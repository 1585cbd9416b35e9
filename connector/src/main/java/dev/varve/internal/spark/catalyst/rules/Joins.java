package dev.varve.internal.spark.catalyst.rules;

import java.math.BigInteger;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;

/** Predicts how Spark will run a join. */
final class Joins {
    private Joins() {}

    static boolean isBroadcast(LogicalPlan side, scala.Option<HintInfo> hint) {
        if (hint.isDefined() && hint.get().strategy().isDefined()) {
            return hint.get().strategy().get() == BROADCAST$.MODULE$;
        }
        return bytes(side).compareTo(BigInteger.valueOf(SQLConf.get().autoBroadcastJoinThreshold())) <= 0;
    }

    static BigInteger bytes(LogicalPlan side) {
        return side.stats().sizeInBytes().bigInteger();
    }
}

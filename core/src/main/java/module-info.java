/** Byzantine fault-tolerant state machine replication. Only {@code io.quorate} is API. */
module io.quorate {
    requires transitive org.jspecify;
    requires io.netty.buffer;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport;
    requires io.netty.transport.classes.epoll;
    requires org.bouncycastle.provider;
    requires org.slf4j;

    exports io.quorate;
    exports io.quorate.ledger to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.catchup to
            io.quorate.durability;
    exports io.quorate.execution to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.client to
            io.quorate.testkit;
    exports io.quorate.node to
            io.quorate.testkit;
    exports io.quorate.codec to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.crypto to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.membership to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.chain to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.message to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.storage to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.host to
            io.quorate.durability,
            io.quorate.testkit;
}

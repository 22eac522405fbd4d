/** Byzantine fault-tolerant state machine replication. Only {@code io.quorate} and {@code io.quorate.codec} are API. */
module io.quorate {
    requires transitive org.jspecify;
    // Only a replica needs these two, and it gets them with io.quorate.durability.
    requires static micrometer.core;
    requires static micrometer.registry.prometheus;
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.codec.http;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport;
    requires io.netty.transport.classes.epoll;
    requires jdk.management;
    requires org.apache.commons.io;
    requires org.bouncycastle.provider;
    requires org.slf4j;

    exports io.quorate;
    exports io.quorate.codec;
    exports io.quorate.atomicfiles to
            io.quorate.durability,
            io.quorate.fleet,
            io.quorate.sql,
            io.quorate.testkit;
    exports io.quorate.catchup to
            io.quorate.durability;
    exports io.quorate.client to
            io.quorate.testkit;
    exports io.quorate.clientthreads to
            io.quorate.jdbc,
            io.quorate.kv,
            io.quorate.testkit,
            io.quorate.tuples;
    exports io.quorate.crypto to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.execution.recovery to
            io.quorate.durability;
    exports io.quorate.execution.service to
            io.quorate.testkit;
    exports io.quorate.execution.state to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.flowcontrol to
            io.quorate.testkit;
    exports io.quorate.host to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.ledger to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.maintenance to
            io.quorate.durability;
    exports io.quorate.membership to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.message to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.node to
            io.quorate.testkit;
    exports io.quorate.protocol.batch to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.protocol.limits to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.protocol.vote to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.scratch to
            io.quorate.testkit;
    exports io.quorate.servicememory to
            io.quorate.kv,
            io.quorate.tuples;
    exports io.quorate.storage to
            io.quorate.durability,
            io.quorate.testkit;
    exports io.quorate.text to
            io.quorate.fleet;

    uses io.quorate.Client.Builder;
    uses io.quorate.Cluster.Builder;
    uses io.quorate.Maintenance;
    uses io.quorate.Replica.Builder;
    uses io.quorate.maintenance.MaintenanceProvider;
    uses io.quorate.execution.recovery.TransferProvider;
    uses io.quorate.storage.StorageProvider;

    provides io.quorate.Client.Builder with
            io.quorate.runtime.ClientBuilder;
    provides io.quorate.Cluster.Builder with
            io.quorate.runtime.ClusterBuilder;
    provides io.quorate.Maintenance with
            io.quorate.runtime.OfflineMaintenance;
    provides io.quorate.Replica.Builder with
            io.quorate.runtime.ReplicaBuilder;
}

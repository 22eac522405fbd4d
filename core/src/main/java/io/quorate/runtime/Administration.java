package io.quorate.runtime;

import io.quorate.Administrator;
import io.quorate.Backup;
import io.quorate.ClusterStatus;
import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.Placement;
import io.quorate.Progress;
import io.quorate.RefusedException;
import io.quorate.ReplicaStatus;
import io.quorate.chain.Change;
import io.quorate.chain.Order;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.identity.Certifier;
import io.quorate.identity.CredentialsFile;
import io.quorate.identity.Identity;
import io.quorate.identity.KeysText;
import io.quorate.identity.Pem;
import io.quorate.identity.ReplicaKeys;
import io.quorate.membership.Amendment;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.settings.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link Administrator} on top of an ordinary client, whose name is reserved for the administrator and whose
 * certificate is made with the authority's key when it connects.
 *
 * <p>Admitting and revoking a client are ordered requests. Every change of the replicas goes through
 * {@link Reconfiguration}, which checks that the cluster would still have a quorum.
 */
final class Administration implements Administrator {
    private final Certifier certifier;
    private final TimedClient client;
    private final Reconfiguration views;
    private final boolean allowsFZero;

    Administration(Certifier certifier, TimedClient client, Signer key) {
        this(certifier, client, new Reconfiguration(client, key), false);
    }

    private Administration(Certifier certifier, TimedClient client, Reconfiguration views, boolean allowsFZero) {
        this.certifier = certifier;
        this.client = client;
        this.views = views;
        this.allowsFZero = allowsFZero;
    }

    @Override
    public Administrator allowingFZero() {
        return new Administration(certifier, client, views, true);
    }

    @Override
    public Credentials addClient(String name) {
        Identity identity = certifier.client(name);
        admit(identity);
        return Pem.encode(current(identity));
    }

    @Override
    public void addClient(String name, Path directory) {
        var unused = client.status(); // This updates the view that the credentials start from.
        Identity identity = current(certifier.client(name));
        try {
            CredentialsFile.replace(directory, identity, () -> admit(identity));
        } catch (IOException e) {
            throw new ConfigurationException(directory + " cannot be written: " + e, e);
        }
    }

    /**
     * Makes the identity start from the newest view. A cluster without storage begins again at its first view when it
     * restarts, so there the identity is left as it is.
     */
    private Identity current(Identity identity) {
        return client.engine().isDurable()
                ? identity.startingFrom(client.engine().view())
                : identity;
    }

    private void admit(Identity identity) {
        var unused = client.order(new Order(identity.name(), Identity.linkKey(identity.certificate())));
    }

    @Override
    public boolean revokeClient(String name) {
        return client.order(new Order(Certifier.checkedName(name), Digest.ZERO))[0] == 1;
    }

    @Override
    public byte[] invoke(byte[] command) {
        return client.invoke(command);
    }

    @Override
    public Backup backup(Path file, String service, Progress progress) {
        return client.backup(file, service, progress);
    }

    @Override
    public ClusterStatus status() {
        return client.status();
    }

    @Override
    public Credentials renew(Credentials credentials) {
        return Pem.encode(certifier.renew(Pem.decode(credentials, "The credentials")));
    }

    @Override
    public Instant renew(Path directory) {
        Identity renewed = certifier.renew(CredentialsFile.read(directory));
        try {
            CredentialsFile.renew(directory, renewed);
        } catch (IOException e) {
            throw new ConfigurationException(directory + " cannot be written: " + e, e);
        }
        return renewed.expiry();
    }

    @Override
    public Credentials addReplica(int id, String host, int port) {
        return add(id, host, port, ReplicaKeys.fresh());
    }

    @Override
    public Credentials addReplica(int id, String host, int port, String publicKeys) {
        return add(id, host, port, KeysText.publicKeys(publicKeys, "The keys of replica " + id));
    }

    private Credentials add(int id, String host, int port, ReplicaKeys keys) {
        if (id < 0) {
            throw new ConfigurationException("A replica's id cannot be negative, as " + id + " is.");
        }
        Identity identity = certifier.replica(id, keys);
        Member newcomer = keys.asMember(id, Address.advertised(id, host, port));
        return Pem.encode(identity.startingFrom(amend((view, status) -> {
            boolean taken = status.replicas().stream()
                    .anyMatch(row -> row.id() == id && (row.hasVote() || row.state() != ReplicaStatus.State.DOWN));
            if (taken && !view.lists(newcomer)) {
                throw new RefusedException("There is a replica " + id + " already; replace it, or choose another id.");
            }
            return enlist(view, newcomer, keys);
        })));
    }

    @Override
    public Credentials replaceReplica(int id) {
        return replace(id, ReplicaKeys.fresh());
    }

    @Override
    public Credentials replaceReplica(int id, String publicKeys) {
        return replace(id, KeysText.publicKeys(publicKeys, "The keys of replica " + id));
    }

    private Credentials replace(int id, ReplicaKeys keys) {
        Identity identity = certifier.replica(id, keys);
        AtomicBoolean first = new AtomicBoolean(true);
        return Pem.encode(identity.startingFrom(amend((view, status) -> {
            Member old = existing(view, id);
            // This is checked only the first time. The plan is evaluated again after the change, when the replica does
            // have these keys.
            if (first.getAndSet(false) && old.sharesKeyWith(keys.asMember(id, new Address(old.host(), old.port())))) {
                throw new RefusedException("Replica " + id + " has one of those keys already, so nobody would be shut"
                        + " out. Make new ones, in a new file.");
            }
            return enlist(view, keys.asMember(id, new Address(old.host(), old.port())), keys);
        })));
    }

    @Override
    public void moveReplica(int id, String host, int port) {
        Address address = Address.advertised(id, host, port);
        amend((view, status) -> new Amendment.Enlist(existing(view, id).at(address.host(), address.port())));
    }

    @Override
    public boolean removeReplica(int id) {
        return remove(id, new Amendment.Remove(id));
    }

    @Override
    public boolean removeReplica(int id, Set<Integer> heavy) {
        return remove(id, weighing(new Amendment.Remove(id), heavy));
    }

    private Amendment enlist(View view, Member newcomer, ReplicaKeys keys) {
        // Keys that were generated here a moment ago cannot have been used before, so only the replica's own need the
        // check.
        if (keys.privateLink() == null) {
            views.requireUnusedKeys(view, newcomer);
        }
        return new Amendment.Enlist(newcomer);
    }

    private boolean remove(int id, Amendment removal) {
        AtomicBoolean existed = new AtomicBoolean();
        amend(new Reconfiguration.Plan() {
            @Override
            public Amendment of(View view, ClusterStatus status) {
                existed.compareAndSet(false, view.listed(id) != null);
                return removal;
            }

            @Override
            public @Nullable String lackOfMembers(View view) {
                return view.f() > 0 && removal.applyTo(view).f() == 0 && !allowsFZero
                        ? "Without replica " + id + " f would be 0, and the cluster would tolerate no faulty replica."
                                + (view.everyone().size() > view.members().size()
                                        ? " Let a learner start and gain its vote"
                                        : " Add another")
                                + " first or, if that is meant, give --allow-f-zero (in Java, allowingFZero())."
                        : null;
            }
        });
        return existed.get();
    }

    @Override
    public void setF(OptionalInt f) {
        Amendment amendment = fixing(f);
        amend((view, status) -> amendment);
    }

    @Override
    public void setF(OptionalInt f, Set<Integer> heavy) {
        Amendment amendment = weighing(fixing(f), heavy);
        amend((view, status) -> amendment);
    }

    @Override
    public void weigh(Set<Integer> heavy) {
        Amendment amendment = weighing(new Amendment.None(), heavy);
        amend((view, status) -> amendment);
    }

    private static Amendment weighing(Amendment first, Set<Integer> heavy) {
        return new Amendment.Weigh(first, List.copyOf(heavy));
    }

    private static Amendment fixing(OptionalInt f) {
        if (f.orElse(0) < 0 || f.orElse(0) > View.MAX_MEMBERS) {
            throw new ConfigurationException("f is from 0 to " + View.MAX_MEMBERS + ", not " + f.orElse(0) + ".");
        }
        return new Amendment.SetF(f.isPresent() ? f.getAsInt() : null);
    }

    @Override
    public void lead(int id) {
        handOver(id, new Amendment.None());
    }

    @Override
    public Placement bestPlacement() {
        return Advice.ask(client);
    }

    @Override
    public void place(int leader, Set<Integer> heavy) {
        handOver(leader, weighing(new Amendment.None(), heavy));
    }

    private void handOver(int id, Amendment amendment) {
        views.carryOut(
                (view, status) -> {
                    existing(view, id);
                    return amendment;
                },
                id);
    }

    @Override
    public void raiseServiceVersion(int version) {
        amend((view, status) -> new Amendment.Upgrade(version));
    }

    private View amend(Reconfiguration.Plan plan) {
        return views.carryOut(plan, Change.ANY_LEADER);
    }

    private static Member existing(View view, int id) {
        Member member = view.listed(id);
        if (member == null) {
            throw new RefusedException("There is no replica " + id + "; the ids are "
                    + view.everyone().stream().map(Member::id).toList() + ".");
        }
        return member;
    }

    @Override
    public void close() {
        client.close();
    }
}

package io.quorate.runtime.admin;

import io.quorate.Administrator;
import io.quorate.Backup;
import io.quorate.ClusterStatus;
import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.Placement;
import io.quorate.Progress;
import io.quorate.RefusedException;
import io.quorate.ReplicaStatus;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.identity.CertificateIssuer;
import io.quorate.identity.CredentialsFile;
import io.quorate.identity.CredentialsPem;
import io.quorate.identity.PartyIdentity;
import io.quorate.identity.ReplicaKeyPairs;
import io.quorate.identity.ReplicaKeysPem;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.membership.ViewAmendment;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.runtime.client.ClientHandle;
import io.quorate.settings.NetworkAddress;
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
 * {@link ViewChangeSubmitter}, which checks that the cluster would still have a quorum.
 */
public final class AdministratorClient implements Administrator {
    private final CertificateIssuer certifier;
    private final ClientHandle client;
    private final ViewChangeSubmitter views;
    private final boolean allowsFZero;

    public AdministratorClient(CertificateIssuer certifier, ClientHandle client, Signer key) {
        this(certifier, client, new ViewChangeSubmitter(client, key), false);
    }

    private AdministratorClient(
            CertificateIssuer certifier, ClientHandle client, ViewChangeSubmitter views, boolean allowsFZero) {
        this.certifier = certifier;
        this.client = client;
        this.views = views;
        this.allowsFZero = allowsFZero;
    }

    @Override
    public Administrator allowingFZero() {
        return new AdministratorClient(certifier, client, views, true);
    }

    @Override
    public Credentials addClient(String name) {
        PartyIdentity identity = certifier.client(name);
        admit(identity);
        return CredentialsPem.encode(current(identity));
    }

    @Override
    public void addClient(String name, Path directory) {
        var unused = client.status(); // This updates the view that the credentials start from.
        PartyIdentity identity = current(certifier.client(name));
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
    private PartyIdentity current(PartyIdentity identity) {
        return client.engine().isDurable()
                ? identity.startingFrom(client.engine().view())
                : identity;
    }

    private void admit(PartyIdentity identity) {
        var unused =
                client.order(new IdentityKeyUpdate(identity.name(), PartyIdentity.linkKey(identity.certificate())));
    }

    @Override
    public boolean revokeClient(String name) {
        return client.order(new IdentityKeyUpdate(CertificateIssuer.checkedName(name), Digest.ZERO))[0] == 1;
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
        return CredentialsPem.encode(certifier.renew(CredentialsPem.decode(credentials, "The credentials")));
    }

    @Override
    public Instant renew(Path directory) {
        PartyIdentity renewed = certifier.renew(CredentialsFile.read(directory));
        try {
            CredentialsFile.renew(directory, renewed);
        } catch (IOException e) {
            throw new ConfigurationException(directory + " cannot be written: " + e, e);
        }
        return renewed.expiry();
    }

    @Override
    public Credentials addReplica(int id, String host, int port) {
        return add(id, host, port, ReplicaKeyPairs.fresh());
    }

    @Override
    public Credentials addReplica(int id, String host, int port, String publicKeys) {
        return add(id, host, port, ReplicaKeysPem.publicKeys(publicKeys, "The keys of replica " + id));
    }

    private Credentials add(int id, String host, int port, ReplicaKeyPairs keys) {
        if (id < 0) {
            throw new ConfigurationException("A replica's id cannot be negative, as " + id + " is.");
        }
        PartyIdentity identity = certifier.replica(id, keys);
        Member newcomer = keys.asMember(id, NetworkAddress.advertised(id, host, port));
        return CredentialsPem.encode(identity.startingFrom(amend((view, status) -> {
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
        return replace(id, ReplicaKeyPairs.fresh());
    }

    @Override
    public Credentials replaceReplica(int id, String publicKeys) {
        return replace(id, ReplicaKeysPem.publicKeys(publicKeys, "The keys of replica " + id));
    }

    private Credentials replace(int id, ReplicaKeyPairs keys) {
        PartyIdentity identity = certifier.replica(id, keys);
        AtomicBoolean first = new AtomicBoolean(true);
        return CredentialsPem.encode(identity.startingFrom(amend((view, status) -> {
            Member old = existing(view, id);
            // This is checked only the first time. The plan is evaluated again after the change, when the replica does
            // have these keys.
            if (first.getAndSet(false)
                    && old.sharesKeyWith(keys.asMember(id, new NetworkAddress(old.host(), old.port())))) {
                throw new RefusedException("Replica " + id + " has one of those keys already, so nobody would be shut"
                        + " out. Make new ones, in a new file.");
            }
            return enlist(view, keys.asMember(id, new NetworkAddress(old.host(), old.port())), keys);
        })));
    }

    @Override
    public void moveReplica(int id, String host, int port) {
        NetworkAddress address = NetworkAddress.advertised(id, host, port);
        amend((view, status) -> new ViewAmendment.Enlist(existing(view, id).at(address.host(), address.port())));
    }

    @Override
    public boolean removeReplica(int id) {
        return remove(id, new ViewAmendment.Remove(id));
    }

    @Override
    public boolean removeReplica(int id, Set<Integer> heavy) {
        return remove(id, weighing(new ViewAmendment.Remove(id), heavy));
    }

    private ViewAmendment enlist(View view, Member newcomer, ReplicaKeyPairs keys) {
        // Keys that were generated here a moment ago cannot have been used before, so only the replica's own need the
        // check.
        if (keys.privateLink() == null) {
            views.requireUnusedKeys(view, newcomer);
        }
        return new ViewAmendment.Enlist(newcomer);
    }

    private boolean remove(int id, ViewAmendment removal) {
        AtomicBoolean existed = new AtomicBoolean();
        amend(new ViewChangeSubmitter.Plan() {
            @Override
            public ViewAmendment of(View view, ClusterStatus status) {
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
        ViewAmendment amendment = fixing(f);
        amend((view, status) -> amendment);
    }

    @Override
    public void setF(OptionalInt f, Set<Integer> heavy) {
        ViewAmendment amendment = weighing(fixing(f), heavy);
        amend((view, status) -> amendment);
    }

    @Override
    public void weigh(Set<Integer> heavy) {
        ViewAmendment amendment = weighing(new ViewAmendment.None(), heavy);
        amend((view, status) -> amendment);
    }

    private static ViewAmendment weighing(ViewAmendment first, Set<Integer> heavy) {
        return new ViewAmendment.Weigh(first, List.copyOf(heavy));
    }

    private static ViewAmendment fixing(OptionalInt f) {
        if (f.orElse(0) < 0 || f.orElse(0) > View.MAX_MEMBERS) {
            throw new ConfigurationException("f is from 0 to " + View.MAX_MEMBERS + ", not " + f.orElse(0) + ".");
        }
        return new ViewAmendment.SetF(f.isPresent() ? f.getAsInt() : null);
    }

    @Override
    public void lead(int id) {
        handOver(id, new ViewAmendment.None());
    }

    @Override
    public Placement bestPlacement() {
        return PlacementAdvice.ask(client);
    }

    @Override
    public void place(int leader, Set<Integer> heavy) {
        handOver(leader, weighing(new ViewAmendment.None(), heavy));
    }

    private void handOver(int id, ViewAmendment amendment) {
        views.carryOut(
                (view, status) -> {
                    existing(view, id);
                    return amendment;
                },
                id);
    }

    @Override
    public void raiseServiceVersion(int version) {
        amend((view, status) -> new ViewAmendment.Upgrade(version));
    }

    private View amend(ViewChangeSubmitter.Plan plan) {
        return views.carryOut(plan, ReconfigurationBundle.ANY_LEADER);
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

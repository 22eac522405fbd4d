#@ skip scp -r because it needs hosts, which HostsIT gives it
#@ skip systemctl enable because it needs systemd
#@ skip docker build because it needs Docker's engine
#@ skip kubectl apply because it needs Kubernetes
#@ skip /eviction because it needs Kubernetes

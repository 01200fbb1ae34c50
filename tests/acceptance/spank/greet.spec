Name: greet
Version: 1.0
Release: 1%{?dist}
Summary: A SPANK plugin that greets each task
License: MIT
Source0: greet.c
BuildRequires: gcc slurm-devel
Requires: slurm

%description
Adds srun --greet.

%build
%{__cc} $CPPFLAGS %{optflags} -fPIC -shared %{SOURCE0} %{build_ldflags} -o greet.so

%install
install -D greet.so %{buildroot}%{_libdir}/slurm/greet.so
mkdir -p %{buildroot}%{_sysconfdir}/slurm/plugstack.conf.d
echo 'required %{_libdir}/slurm/greet.so' >%{buildroot}%{_sysconfdir}/slurm/plugstack.conf.d/greet.conf

%files
%{_libdir}/slurm/greet.so
%config(noreplace) %{_sysconfdir}/slurm/plugstack.conf.d/greet.conf

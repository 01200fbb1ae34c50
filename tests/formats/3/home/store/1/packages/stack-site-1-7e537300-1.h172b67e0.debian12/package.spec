%global __spec_install_post %{nil}
%global __check_files %{nil}
%global debug_package %{nil}
%global _debuginfo_subpackages 0
%global _debugsource_packages 0
%global _build_id_links none
%global clamp_mtime_to_source_date_epoch 0
%global __docdir_path /usr/share/doc:/usr/share/man:/usr/share/info

Name: stack-site
Version: 1
Release: 1.h172b67e0.debian12
License: Unspecified
Summary: The whole site stack
AutoReqProv: no
Provides: whole(note-site)
Requires: note-site >= 1~

%description -n stack-site
The whole site stack

%package -n stack-site-devel
Summary: Development files for stack-site
AutoReqProv: no
Requires: note-site-devel >= 1~
Requires: stack-site = 1-1.h172b67e0.debian12

%description -n stack-site-devel
Development files for stack-site

%install
mkdir -p %{buildroot}
mv -T /build/work/stage %{buildroot}

%files -n stack-site
%defattr(-,root,root,-)
"/etc/profile.d/zz-stack-site.csh"
"/etc/profile.d/zz-stack-site.sh"

%files -n stack-site-devel
%defattr(-,root,root,-)

%changelog
* Mon Jan 01 2024 hpcbuild - 1-1.h172b67e0.debian12
- Package version 1

